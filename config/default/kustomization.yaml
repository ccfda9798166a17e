# All four operators, without OLM. The images are placeholders: `make publish` writes an overlay, in dist/plain.
namespace: brolly-system
resources:
  - namespace.yaml
  - ../crd
  - ../manager/stack
  - ../manager/server
  - ../manager/services
  - ../manager/database
components: [../manager/version]
