FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY app app
RUN python -m venv /opt/linecheck && /opt/linecheck/bin/pip install --no-cache-dir -c constraints.txt '.[images]'

FROM python:3.11-slim
COPY --from=build /opt/linecheck /opt/linecheck
ENV PATH=/opt/linecheck/bin:$PATH LINECHECK_HOST=0.0.0.0
USER 10001:10001
EXPOSE 8000
# The empty ProxyHandler keeps the check off any proxy that the environment names.
HEALTHCHECK --interval=15s --timeout=3s --start-period=30s \
  CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:%s/healthz' % (os.getenv('LINECHECK_PORT') or 8000))"]
CMD ["linecheck", "serve"]
