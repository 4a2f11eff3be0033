services:
  linecheck:
    build: .
    image: linecheck:0.3.0
    environment:
      LINECHECK_API_KEYS: ${LINECHECK_API_KEYS:-}
      LINECHECK_CORS_ORIGINS: ${LINECHECK_CORS_ORIGINS:-}
    read_only: true
    volumes:
      - /tmp
    cap_drop: [ALL]
    init: true
    restart: unless-stopped
    # Longer than LINECHECK_DEADLINE_SECONDS, so that requests in flight can finish.
    stop_grace_period: 130s
    deploy:
      replicas: ${REPLICAS:-2}
      resources:
        limits: {cpus: "2", memory: 4g}

  proxy:
    image: nginx:1.28-alpine
    ports:
      - ${LISTEN:-127.0.0.1:8000}:8080
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/nginx.conf:ro
    depends_on:
      linecheck: {condition: service_healthy}
    restart: unless-stopped
    # The proxy stops first, and must outlast the requests that pass through it.
    stop_signal: SIGQUIT
    stop_grace_period: 130s
