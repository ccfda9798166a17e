package revision

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/stack/compose"
)

// Difference is one value that differs between two revisions. It never has a Secret's value, as no revision does.
type Difference struct {
	// Readers names the components and the Jobs that it concerns.
	Readers []string `json:"components"`
	// Field is a field's name, "env NAME", or "ConfigMap NAME key KEY". It is empty if they were added or removed.
	Field string `json:"field,omitempty"`
	// Before and After are nil where there is no value.
	Before *string `json:"before"`
	After  *string `json:"after"`
}

// Compare returns how after differs from before, or nothing if before is nil.
func Compare(before, after *Revision) ([]Difference, error) {
	if before == nil {
		return nil, nil
	}
	old, err := describeReaders(before)
	if err != nil {
		return nil, err
	}
	current, err := describeReaders(after)
	if err != nil {
		return nil, err
	}
	var differences []Difference
	indexes := map[string]int{} // Of equal differences, which are listed once.
	for _, name := range sets.List(sets.KeySet(old).Union(sets.KeySet(current))) {
		for _, difference := range compareReader(old[name], current[name]) {
			key := digest.Compute(difference)
			if _, isListed := indexes[key]; !isListed {
				indexes[key], differences = len(differences), append(differences, difference)
			}
			differences[indexes[key]].Readers = append(differences[indexes[key]].Readers, name)
		}
	}
	return differences, nil
}

type readerValues struct {
	fields map[string]string
	// configMaps holds the values that it reads, by ConfigMap and key. It is nil in a revision of 0.1.0 or 0.2.0.
	configMaps map[string]map[string]string
}

func describeReaders(stored *Revision) (map[string]*readerValues, error) {
	record, app, err := stored.Read()
	if err != nil {
		return nil, err
	}
	config, _ := stored.ReadConfig() // Read has decoded it.
	var copies map[string]*corev1.ConfigMap
	if config != nil {
		if copies, err = config.BuildCopies(app.Stack); err != nil {
			return nil, stored.newUnreadableError(err)
		}
	}
	readers := map[string]*readerValues{}
	for _, reader := range app.Declared().ListReaders() {
		values := &readerValues{fields: describePods(reader.Pods, record.Images)}
		if config != nil && config.Error == "" {
			values.configMaps = map[string]map[string]string{}
			for name, id := range config.CopyIDs[reader.Key] {
				values.configMaps[name] = describeConfigMap(copies[id])
			}
		}
		if reader.Key != reader.Name {
			reader.Name += " Job"
		}
		readers[reader.Name] = values
	}
	return readers, nil
}

func describePods(pods compose.Pods, imageDigests map[string]string) map[string]string {
	fields := map[string]string{}
	for i, image := range pods.ListImages() {
		field := "image"
		if i > 0 {
			field += " of " + image.Container
		}
		fields[field] = image.Reference
		if known := imageDigests[image.Reference]; known != "" && compose.GetDigest(image.Reference) == "" {
			fields[field] += "@" + known
		}
	}
	for _, variable := range pods.Program.Env {
		fields["env "+variable.Name] = variable.Value
		if variable.ValueFrom != nil {
			fields["env "+variable.Name] = string(digest.Marshal(variable.ValueFrom))
		}
	}
	pods.Program.Env = nil
	others := map[string]json.RawMessage{}
	for _, part := range []any{pods, pods.Program, pods.Timing} {
		_ = json.Unmarshal(digest.Marshal(part), &others) // Each is encoded as an object.
	}
	for name, value := range others {
		if !slices.Contains([]string{"program", "timing", "image"}, name) {
			fields[name] = string(value)
		}
	}
	return fields
}

func describeConfigMap(configMap *corev1.ConfigMap) map[string]string {
	values := maps.Clone(configMap.Data)
	for key, value := range configMap.BinaryData {
		values[key] = fmt.Sprintf("%d bytes with digest %s", len(value), digest.Compute(value))
	}
	return values
}

func compareReader(before, after *readerValues) []Difference {
	switch {
	case before == nil:
		return []Difference{{After: new(after.fields["image"])}}
	case after == nil:
		return []Difference{{Before: new(before.fields["image"])}}
	}
	// A digest that only one of them has recorded is no change.
	differences := slices.DeleteFunc(compareValues("", before.fields, after.fields), func(d Difference) bool {
		if !strings.HasPrefix(d.Field, "image") || d.Before == nil || d.After == nil {
			return false
		}
		return strings.HasPrefix(*d.Before, *d.After+"@") || strings.HasPrefix(*d.After, *d.Before+"@")
	})
	if before.configMaps == nil || after.configMaps == nil {
		return differences
	}
	// A generator gives a ConfigMap a new name at each change, so those that only one revision has are paired.
	dropped := sets.List(sets.KeySet(before.configMaps).Difference(sets.KeySet(after.configMaps)))
	for _, name := range slices.Sorted(maps.Keys(after.configMaps)) {
		old, isKept := before.configMaps[name]
		if !isKept && len(dropped) > 0 {
			old, dropped = before.configMaps[dropped[0]], dropped[1:]
		}
		differences = append(differences, compareValues("ConfigMap "+name+" key ", old, after.configMaps[name])...)
	}
	return differences
}

func compareValues(prefix string, before, after map[string]string) []Difference {
	find := func(values map[string]string, key string) *string {
		if value, exists := values[key]; exists {
			return &value
		}
		return nil
	}
	var differences []Difference
	for _, key := range sets.List(sets.KeySet(before).Union(sets.KeySet(after))) {
		old, current := find(before, key), find(after, key)
		if old == nil || current == nil || *old != *current {
			differences = append(differences, Difference{Field: prefix + key, Before: old, After: current})
		}
	}
	return differences
}
