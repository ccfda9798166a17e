//go:build !linux

package disk

import (
	"errors"

	"brolly.dev/brolly/operators/database/agentapi"
)

// The agent runs on Linux alone. The plugin, which runs anywhere, needs only its contract.

// GetUsage is not supported on this system.
func GetUsage(string) (agentapi.Usage, error) { return agentapi.Usage{}, errors.ErrUnsupported }
