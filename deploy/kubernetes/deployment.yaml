apiVersion: apps/v1
kind: Deployment
metadata:
  name: fhat
  labels: {app.kubernetes.io/name: fhat}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: fhat}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: fhat}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8001"
    spec:
      # A Service named fhat would otherwise set FHAT_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # The pause before SIGTERM, plus FHAT_SHUTDOWN_TIMEOUT_SECONDS.
      terminationGracePeriodSeconds: 280
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: fhat}
      containers:
        - name: fhat
          image: fhat
          ports:
            - {name: http, containerPort: 8000}
            - {name: metrics, containerPort: 8001}
          env:
            - {name: FHAT_WORKERS, value: "1"}
            # Scrapes by annotation carry no token. The Service fhat does not expose this port.
            - {name: FHAT_METRICS_PORT, value: "8001"}
            - name: FHAT_API_TOKEN
              valueFrom:
                secretKeyRef: {name: fhat, key: token, optional: true}
          resources:
            requests: {cpu: "1", memory: 4608Mi}  # For each worker, at the default limits.
            limits: {memory: 4608Mi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Lets the Service stop sending here before the port closes.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 256Mi}
