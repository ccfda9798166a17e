package generated

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAMergeLosesNoValueAndConverges(t *testing.T) {
	values := rapid.MapOf(rapid.SampledFrom([]string{"A", "B", "C"}), rapid.SampledFrom([][]byte{nil, []byte("1"), []byte("2")}))
	rapid.Check(t, func(t *rapid.T) {
		secret, stored := Values(values.Draw(t, "secret")), Values(values.Draw(t, "stored"))
		includesValues := rapid.Bool().Draw(t, "includesValues")
		merge := PlanMerge(secret, stored, includesValues)
		nextSecret, nextStored := maps.Clone(secret), stored
		maps.Copy(nextSecret, merge.Recovered)
		if merge.Stored != nil {
			nextStored = merge.Stored
		}
		for name, value := range stored {
			expected := secret[name]
			if expected == nil {
				expected = value
			}
			if _, isKept := nextStored[name]; !isKept || !bytes.Equal(nextSecret[name], expected) {
				t.Fatalf("%s: expected %q, actual %q, and its name is stored: %t", name, expected, nextSecret[name], isKept)
			}
			if isLost := slices.Contains(merge.Status.Lost, name); isLost != (expected == nil) {
				t.Fatalf("%s has the value %q, and is reported as lost: %t", name, expected, isLost)
			}
		}
		for name, value := range nextStored {
			if expected := nextSecret[name]; (includesValues && !bytes.Equal(value, expected)) || (!includesValues && value != nil) {
				t.Fatalf("%s is stored as %q", name, value)
			}
		}
		if again := PlanMerge(nextSecret, nextStored, includesValues); again.Stored != nil || len(again.Recovered) > 0 {
			t.Fatalf("a second merge still writes: %+v", again)
		}
	})
}
