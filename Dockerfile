# Any Debian-like image with Python 3.11 or later and its venv module will do.
ARG BASE_IMAGE=python:3.12-slim-bookworm

FROM ${BASE_IMAGE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY deploy/requirements.txt ./
RUN python3 -m venv /opt/fhat && /opt/fhat/bin/pip install -r requirements.txt
COPY pyproject.toml README.md ./
COPY service service
RUN /opt/fhat/bin/pip install --no-deps . && /opt/fhat/bin/pip check

FROM ${BASE_IMAGE}
COPY --from=build /opt/fhat /opt/fhat
ENV PATH=/opt/fhat/bin:$PATH FHAT_HOST=0.0.0.0
# Huge pages halve the time of a very large request, most of which the kernel spends on page faults.
ENV GLIBC_TUNABLES=glibc.malloc.hugetlb=1
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ.get('FHAT_PORT', 8000))); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["fhat"]
CMD ["serve"]
