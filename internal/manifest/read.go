// Package manifest reads users' files as kubectl does, and admits Brolly's kinds as the API server does.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/resource"
)

// maxFileSize is ten times the largest object that Kubernetes stores.
const maxFileSize = 16 << 20

// Read returns the objects in YAML or JSON, with those of a List in its place.
func Read(name string, from io.Reader) ([]*unstructured.Unstructured, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", name, maxFileSize>>20)
	}
	// kubectl takes the last of two equal keys, with no warning.
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); err == nil; {
		err = decoder.Decode(new(any))
	}
	if repeated, ok := errors.AsType[*yaml.LoadErrors](err); ok {
		causes := make([]string, len(repeated.Errors))
		for i, cause := range repeated.Errors {
			causes[i] = fmt.Sprintf("line %d: %s", cause.Mark.Line, cause.Message)
		}
		return nil, fmt.Errorf("%s: %s", name, strings.Join(causes, "; "))
	}
	found, err := resource.NewLocalBuilder().Unstructured().Stream(bytes.NewReader(text), name).Flatten().Do().Infos()
	objects := make([]*unstructured.Unstructured, len(found))
	for i, info := range found {
		objects[i] = info.Object.(*unstructured.Unstructured)
	}
	return objects, err
}
