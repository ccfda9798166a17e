# The one record of versions, channels and source commits. `go run ./cmd/release` changes it.
releases:
- bundles:
    brolly-database: sha256:acf107fd310ff3f5afb413bf08b0fcc5207f4b903ab15b0b39aac5c9b6d9cd7d
    brolly-server: sha256:c9c3af5ccd0dc1e5ca1ee0621c49306cfee852b3ca4e5ffc0a4e04695428c46e
    brolly-services: sha256:574ab4edb9bf6e4ca2dc5424ce27a6de445036a85a7d3b1029f39cf88a2ba867
    brolly-stack: sha256:7b82a08283c69c621a9e648c48aaf5a05ab243c60e66be054fbe6486c548764d
  channels:
  - fast
  - stable
  - stable-0.1
  commit: b78773c064a30593eeaf16b66ee1752bf0cf5ac7
  version: 0.1.0
- bundles:
    brolly-database: sha256:8a750f27136a25c1dd18af0ab099c46ffdbbfefa07d6348f2256eb9be219e55a
    brolly-server: sha256:aef8adf005a10c156f5e0b2dd5c0dc0c0261db1cf55452bd65f3e77c4b594db7
    brolly-services: sha256:82771fec0384b3696c93f27a27994826ea9bcda16950638f31f0117918d66f5e
    brolly-stack: sha256:25f011d5589ac5f7750a4f23f4f9a1bc5076589f3314b5bbd0b5c67703676427
  channels:
  - fast
  - stable
  - stable-0.2
  commit: c1141c4d748e5db51b9a4f3923884a020f6b49fe
  version: 0.2.0
