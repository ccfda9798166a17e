apiVersion: v1
kind: ConfigMap
metadata: {name: django}
data:
  settings.py: |
    import os

    SECRET_KEY = os.environ["SECRET_KEY"]
    ALLOWED_HOSTS = ["*"]
    SITE_ID = 1
    USE_TZ = True
    ROOT_URLCONF = "urls"
    STATIC_URL = "/static/"
    DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
    DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}}
    MAILMAN_REST_API_URL = os.environ.get("CORE_URL")  # The migration has none.
    MAILMAN_REST_API_USER = "rest"
    MAILMAN_REST_API_PASS = os.environ["REST_PASSWORD"]
    INSTALLED_APPS = ["django.contrib." + name for name in "auth contenttypes sessions sites messages staticfiles humanize".split()]
    INSTALLED_APPS += ["postorius", "django_mailman3", "django_gravatar", "allauth", "allauth.account", "allauth.socialaccount"]
    MIDDLEWARE = [
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "allauth.account.middleware.AccountMiddleware",
        "postorius.middleware.PostoriusMiddleware",
    ]
    LOGIN_URL, LOGOUT_URL = "account_login", "account_logout"
    TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {"context_processors": [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django_mailman3.context_processors.common",
        "postorius.context_processors.postorius",
    ]}}]
  urls.py: |
    from django.urls import include, path

    urlpatterns = [path("", include("postorius.urls")), path("", include("django_mailman3.urls")), path("accounts/", include("allauth.urls"))]
---
apiVersion: brolly.dev/v1
kind: Stack
metadata: {name: shop}
spec:
  generatedSecrets: [{name: SECRET_KEY}, {name: REST_PASSWORD}]
  env: [{name: PYTHONPATH, value: /etc/django}, {name: DJANGO_SETTINGS_MODULE, value: settings}]
  volumes: [{name: files, size: 1Gi}, {name: django, configMap: django}]
  database: {databases: [{name: web}]}
  migration: {database: web, args: [django-admin, migrate]}
  server:
    image: example.com/mailman:1
    database: web
    port: 8000
    mounts: [{name: django, path: /etc/django}]
    args: [python3, -m, gunicorn, --bind=:8000, "django.core.wsgi:get_wsgi_application()"]
  services:
    - name: core
      image: example.com/mailman:1
      port: 8001
      mounts: [{name: files, path: /data}]
      env: [{name: MAILMAN_CONFIG_FILE, value: /tmp/mailman.cfg}]
      command: [sh, -ec]
      args:
        - |
          cat >/tmp/mailman.cfg <<END
          [mailman]
          layout: container
          [paths.container]
          var_dir: /data
          bin_dir: /usr/lib/mailman3/bin
          lock_dir: /tmp/locks
          lock_file: /tmp/locks/master.lck
          pid_file: /tmp/master.pid
          [database]
          class: mailman.database.postgresql.PostgreSQLDatabase
          url: $DATABASE_URL
          [webservice]
          hostname: 0.0.0.0
          workers: 1
          admin_user: rest
          admin_pass: $REST_PASSWORD
          [mta]
          incoming: mailman.mta.null.NullMTA
          END
          for runner in archive bounces command digest nntp out pipeline retry task virgin; do
            printf '[runner.%s]\nstart: no\n' "$runner" >>/tmp/mailman.cfg
          done
          exec /usr/lib/mailman3/bin/master
