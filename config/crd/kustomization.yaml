resources:
  - brolly.dev_appservices.yaml
  - brolly.dev_databasebackups.yaml
  - brolly.dev_databaserestores.yaml
  - brolly.dev_databases.yaml
  - brolly.dev_servers.yaml
  - brolly.dev_stackbackups.yaml
  - brolly.dev_stackrestores.yaml
  - brolly.dev_stacks.yaml
