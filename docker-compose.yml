# See docs/operations.md. Put POSTGRES_PASSWORD, and any BICMINE_* settings, in .env.

x-bicmine: &bicmine
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: .env
  environment:
    BICMINE_HOME: /data
    BICMINE_DATABASE_URL: postgresql://bicmine@postgres/bicmine
    BICMINE_BROKER_URL: redis://redis/0
    BICMINE_HEARTBEAT_FILE: /tmp/heartbeat
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose one and put it in .env}
  volumes:
    - data:/data
    - kernels:/home/bicmine/.cache
  networks: [default, backend]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  healthcheck:
    test: [CMD, sh, -c, "find /tmp/heartbeat -mmin -2 | grep -q ."]
    start_period: 60s

services:
  postgres:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: bicmine
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one and put it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [backend]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bicmine]
      interval: 5s

  redis:
    image: redis:7
    user: redis
    # It only wakes workers, so it keeps nothing.
    command: [redis-server, --save, "", --appendonly, "no"]
    restart: unless-stopped
    networks: [backend]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  migrate:
    <<: *bicmine
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck: {disable: true}

  api:
    <<: *bicmine
    command: [api, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get("http://127.0.0.1:8000/readyz", trust_env=False).raise_for_status()
      start_period: 60s

  scheduler:
    <<: *bicmine
    command: [scheduler]

  worker-cpu:
    <<: *bicmine
    command: [worker, --queues, cpu]

  worker-mpi:
    <<: *bicmine
    command: [worker, --queues, mpi]
    shm_size: 1gb

  worker-gpu:
    <<: *bicmine
    profiles: [gpu]
    build:
      context: .
      dockerfile: Dockerfile.gpu
    command: [worker, --queues, gpu]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

networks:
  backend:
    internal: true

volumes:
  data:
  database:
  kernels:
