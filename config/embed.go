// Package config holds the manifests that programs carry with them.
package config

import "embed"

// CRDs holds the CustomResourceDefinitions, under crd/.
//
//go:embed crd/brolly.dev_*.yaml
var CRDs embed.FS

// Rules is a Prometheus rule file, with a group for each operator.
//
//go:embed monitoring/rules.yaml
var Rules []byte
