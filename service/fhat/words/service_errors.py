"""Why the service gave no answer, as it or its client says."""

_STATUS = "{url} answered with status {status}."
_UNTRUSTED = "The certificate of {url} is not trusted: {cause}."
_UNREACHED = "No answer from {url}: {cause}. Is the service running?"

TEMPLATES = {
    "certificate_untrusted": (
        _UNTRUSTED
        + " If an authority of your own made it, set SSL_CERT_FILE to that authority's certificate."
    ),
    "certificate_untrusted.host": _UNTRUSTED + " Use the host name that it was made for.",
    "job_killed": (
        "The process that worked on this request was killed, most likely for lack of memory. Send it again, "
        "or give the service more memory."
    ),
    "job_stopped.memory": (
        "This small body took far more memory than was predicted, and was stopped. Send it as JSON or CSV "
        "with no compression, or raise FHAT_MAX_SMALL_WORK_SECONDS."
    ),
    "job_stopped.time": (
        "The work took far longer than was predicted, and was stopped. Give the service more processor "
        "time, or raise FHAT_MAX_WORK_SECONDS."
    ),
    "not_fhat": "{url} sent something that is not fhat's answer ({error}). Is the address right?",
    "not_fhat.status": _STATUS + " Is this fhat's address?",
    "not_tls": "{url} does not speak TLS. Use http://, or the address of a proxy that does.",
    "proxy_refused.413": (
        _STATUS + " A proxy in front of fhat refused the {size:,} bytes. Raise its limit, such as NGINX's "
        "client_max_body_size."
    ),
    "proxy_refused.502": (
        _STATUS
        + " A proxy got no answer from fhat. See whether the service is running, or ran out of memory."
    ),
    "proxy_refused.504": (
        _STATUS + " A proxy stopped waiting for fhat. Raise its time-out, such as NGINX's proxy_read_timeout."
    ),
    "service_refused": _STATUS + " {detail}",
    "service_silent": "{url} was silent for {seconds:g} s. Raise {option.timeout}.",
    "service_unreached": _UNREACHED,
    "service_unreached.cut_off": _UNREACHED + " A proxy may limit a request's size or time.",
    "token_needed": _STATUS + " Set FHAT_API_TOKEN to the service's token.",
}
