//go:build e2e

// Package bench has the benchmarks that need a real cluster, and the soak test.
package bench

import (
	"testing"

	"brolly.dev/brolly/e2e/framework"
)

func TestMain(m *testing.M) { framework.Main(m) }
