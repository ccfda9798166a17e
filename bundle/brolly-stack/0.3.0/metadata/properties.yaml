properties:
- type: olm.package.required
  value:
    packageName: brolly-server
    versionRange: '>=0.3.0 <0.4.0'
- type: olm.package.required
  value:
    packageName: brolly-services
    versionRange: '>=0.3.0 <0.4.0'
- type: olm.package.required
  value:
    packageName: brolly-database
    versionRange: '>=0.3.0 <0.4.0'
