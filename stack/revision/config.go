package revision

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/workload"
	"brolly.dev/brolly/stack/compose"
)

const configVersion = 1

// Config is the section resolved of a revision's data: the ConfigMaps' keys that its pods read, with their values.
// The copies that pods read are built from it, so they go into backups with it, and can be created again.
type Config struct {
	Version int `json:"version"`
	// CopyIDs and CopyKeys are those of compose.Resolution.
	CopyIDs  map[string]map[string]string `json:"readers,omitempty"`
	CopyKeys map[string]map[string]string `json:"copies,omitempty"`
	// Values is the gzip of the JSON of a configValues.
	Values []byte `json:"values,omitempty"`
	// Error is why the section is incomplete. Such a revision never runs.
	Error string `json:"error,omitempty"`
}

// configValues holds each value by its digest.
type configValues struct {
	Text   map[string]string `json:"text"`
	Binary map[string][]byte `json:"binary"`
}

// BuildConfig returns the Config of a spec, without its values. readKeys returns nil for a ConfigMap that is missing.
func BuildConfig(app *compose.Application, readKeys func(name string) (*workload.KeyDigests, error)) (*Config, error) {
	config := &Config{
		Version: configVersion, CopyIDs: map[string]map[string]string{}, CopyKeys: map[string]map[string]string{},
	}
	for _, reader := range app.ListConfigReaders() {
		selected := map[string]map[string]string{}
		for _, use := range reader.ListConfigMapUses() {
			source, err := readKeys(use.Name)
			if err != nil {
				return nil, err
			}
			keys, missing := use.Select(source)
			if missing.IsSet() {
				return &Config{Version: configVersion, Error: reader.Name + ": " + missing.Message}, nil
			}
			if source != nil && source.Reloaded {
				continue
			}
			if selected[use.Name] == nil {
				selected[use.Name] = map[string]string{}
			}
			maps.Copy(selected[use.Name], keys)
		}
		for name, keys := range selected {
			config.addCopy(reader.Key, name, keys)
		}
	}
	return config, nil
}

// addCopy identifies a copy by its keys and values alone, so that no other change restarts its reader.
func (c *Config) addCopy(readerKey, configMap string, keys map[string]string) {
	maps.DeleteFunc(keys, func(_, valueDigest string) bool { return valueDigest == "" })
	id := digest.Compute(keys)
	if c.CopyIDs[readerKey] == nil {
		c.CopyIDs[readerKey] = map[string]string{}
	}
	c.CopyIDs[readerKey][configMap] = id
	if compose.HasPods(readerKey) {
		c.CopyKeys[id] = keys
	}
}

// Digest returns the value of release.Request.Config. It is empty for nil, which a revision of 0.1.0 or 0.2.0 has.
func (c *Config) Digest() string {
	if c == nil {
		return ""
	}
	return digest.Compute(Config{CopyIDs: c.CopyIDs, Error: c.Error})
}

// ListConfigMaps names the ConfigMaps that are copied.
func (c *Config) ListConfigMaps() []string {
	var names []string
	for _, ids := range c.CopyIDs {
		names = slices.AppendSeq(names, maps.Keys(ids))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ErrValueMissing means that a ConfigMap has changed since its keys were read.
var ErrValueMissing = errors.New("a ConfigMap has changed since its keys were read")

// WithValues returns the Config with the values that its copies need.
func (c Config) WithValues(configMaps []*corev1.ConfigMap) (*Config, error) {
	needed := map[string]bool{}
	for _, keys := range c.CopyKeys {
		for _, valueDigest := range keys {
			needed[valueDigest] = true
		}
	}
	if len(needed) == 0 {
		return &c, nil
	}
	values := configValues{map[string]string{}, map[string][]byte{}}
	for _, configMap := range configMaps {
		addNeededValues(values.Text, configMap.Data, needed)
		addNeededValues(values.Binary, configMap.BinaryData, needed)
	}
	if len(needed) > 0 {
		return nil, ErrValueMissing
	}
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	if err := errors.Join(json.NewEncoder(writer).Encode(values), writer.Close()); err != nil {
		return nil, err
	}
	c.Values = compressed.Bytes()
	return &c, nil
}

func addNeededValues[Value any](byDigest, byKey map[string]Value, needed map[string]bool) {
	for _, value := range byKey {
		if valueDigest := digest.Compute(value); needed[valueDigest] {
			byDigest[valueDigest] = value
			delete(needed, valueDigest)
		}
	}
}

// BuildCopies returns the immutable ConfigMaps that a Stack's pods read, by their IDs.
func (c *Config) BuildCopies(stackName string) (map[string]*corev1.ConfigMap, error) {
	var values configValues
	if c.Values != nil {
		reader, err := gzip.NewReader(bytes.NewReader(c.Values))
		if err == nil {
			err = json.NewDecoder(reader).Decode(&values)
		}
		if err != nil {
			return nil, fmt.Errorf("the values of its ConfigMaps: %w", err)
		}
	}
	copies := map[string]*corev1.ConfigMap{}
	for id, keys := range c.CopyKeys {
		configMap := &corev1.ConfigMap{
			Name: compose.FormatCopyName(stackName, id), Immutable: new(true),
			Data: map[string]string{}, BinaryData: map[string][]byte{},
		}
		for key, valueDigest := range keys {
			if text, isText := values.Text[valueDigest]; isText {
				configMap.Data[key] = text
			} else if binary, isBinary := values.Binary[valueDigest]; isBinary {
				configMap.BinaryData[key] = binary
			} else {
				return nil, fmt.Errorf("the values of its ConfigMaps lack the key %q", key)
			}
		}
		copies[id] = configMap
	}
	return copies, nil
}

// BuildOriginals returns the ConfigMaps that the revision has copied, with the keys that it reads.
func (r *Revision) BuildOriginals() ([]*corev1.ConfigMap, error) {
	config, err := r.ReadConfig()
	if config == nil {
		return nil, err
	}
	copies, err := config.BuildCopies("")
	if err != nil {
		return nil, r.newUnreadableError(err)
	}
	var originals []*corev1.ConfigMap
	for _, name := range config.ListConfigMaps() {
		original := &corev1.ConfigMap{
			APIVersion: "v1", Kind: workload.ConfigMapKind, Name: name, Data: map[string]string{}, BinaryData: map[string][]byte{},
		}
		for readerKey, ids := range config.CopyIDs {
			if id, isRead := ids[name]; isRead && compose.HasPods(readerKey) {
				maps.Copy(original.Data, copies[id].Data)
				maps.Copy(original.BinaryData, copies[id].BinaryData)
			}
		}
		originals = append(originals, original)
	}
	return originals, nil
}
