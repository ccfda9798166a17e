apiVersion: brolly.dev/v1
kind: Stack
metadata: {name: shop}
spec:
  generatedSecrets: [{name: SECRET_KEY}]
  volumes: [{name: files, size: 1Gi}]
  database: {backup: {s3: BUCKET}}
  server:
    image: example.com/gitea:1
    port: 3000
    health: {path: /api/healthz}
    mounts: [{name: files, path: /data}]
    env: [{name: GITEA_WORK_DIR, value: /data}, {name: GITEA_CUSTOM, value: /tmp/custom}]
    command: [sh, -ec]
    args:
      - |
        mkdir -p /tmp/custom/conf
        cat >/tmp/custom/conf/app.ini <<END
        RUN_USER = nobody
        [server]
        DISABLE_SSH = true
        OFFLINE_MODE = true
        [security]
        INSTALL_LOCK = true
        SECRET_KEY = $SECRET_KEY
        [database]
        DB_TYPE = postgres
        HOST = $PGHOST:$PGPORT
        NAME = $PGDATABASE
        USER = $PGUSER
        PASSWD = $PGPASSWORD
        SSL_MODE = $PGSSLMODE
        [cron.update_checker]
        ENABLED = false
        END
        exec gitea web
