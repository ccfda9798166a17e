// Package hint suggests corrections for typos.
package hint

import (
	"fmt"

	"github.com/agnivade/levenshtein"
)

// SuggestClosest returns the end of a message that suggests the nearest choice, or nothing if none is near.
func SuggestClosest(typed string, choices []string) string {
	best, nearest := "", len(typed)/3+2
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(typed, choice); distance < nearest {
			best, nearest = choice, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
