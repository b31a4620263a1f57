# A hub and its Postgres, at http://127.0.0.1:8080. Settings go in .env; see docs/hosting.md.
name: hubd

services:
  hubd:
    build: .
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
    env_file:
      - {path: .env, required: false}
    environment:
      HUBD_DATABASE_URL: postgres://hubd@postgres/hubd?sslmode=disable
      HUBD_SOURCES: /etc/hubd/sources.yaml
      PGPASSWORD: ${POSTGRES_PASSWORD:-hubd}
    ports:
      - ${PUBLISH_AT:-127.0.0.1:8080}:8080
    networks: [default, database]
    volumes:
      # The folder and not the file, which a mount would pin to its first content.
      - {type: bind, source: "${SOURCES_DIR:-./examples}", target: /etc/hubd, read_only: true}
      - cache:/var/lib/hubd
    tmpfs: [/tmp]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8080/readyz"]
      interval: 10s
      start_period: 1m

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: hubd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-hubd}
      POSTGRES_INITDB_ARGS: --data-checksums
    networks: [database]
    volumes:
      - database:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # By TCP, since the server that sets up a new database has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hubd]
      interval: 2s
      start_period: 1m

networks:
  database: {internal: true}

volumes:
  cache:
  database:
