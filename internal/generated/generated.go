// Package generated merges a Stack's generated secrets with the copy of them that is stored with its data. It is pure.
package generated

import (
	"bytes"
	"maps"
	"slices"

	v1 "brolly.dev/brolly/api/v1"
)

// Values maps the names of secrets to their values. In a stored copy, a value that must not be stored is nil.
type Values map[string][]byte

// Merge is what makes a Secret and a stored copy agree.
type Merge struct {
	// Recovered holds what the Secret lacks, and the copy has.
	Recovered Values
	// Stored is the copy's next content, or nil if it is up to date.
	Stored Values
	Status v1.StoredSecrets
}

// PlanMerge compares a Secret with a stored copy. The Secret's value wins, as only its user can have changed that. A
// name is never removed from the copy, so that its value is never generated again.
func PlanMerge(secret, stored Values, includesValues bool) Merge {
	merge, all := Merge{Recovered: Values{}}, Values{}
	maps.Copy(all, stored)
	for name, value := range secret {
		if len(value) > 0 {
			all[name] = value
		}
	}
	merge.Status.Names = slices.Sorted(maps.Keys(all))
	for _, name := range merge.Status.Names {
		if len(all[name]) == 0 {
			merge.Status.Lost = append(merge.Status.Lost, name)
		} else if len(secret[name]) == 0 {
			merge.Recovered[name] = all[name]
		}
		if !includesValues {
			all[name] = nil
		}
	}
	if !maps.EqualFunc(all, stored, bytes.Equal) {
		merge.Stored = all
	}
	return merge
}
