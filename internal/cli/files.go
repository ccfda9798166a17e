package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/manifest"
	"brolly.dev/brolly/internal/timing"
	"brolly.dev/brolly/internal/workload"
	databasespecs "brolly.dev/brolly/operators/database/specs"
	"brolly.dev/brolly/stack/compose"
)

// document is an object in a user's file.
type document struct {
	file string
	*unstructured.Unstructured
}

func (d document) String() string {
	return fmt.Sprintf("%s: %s %s", d.file, d.GetKind(), cmp.Or(d.GetName(), d.GetGenerateName(), "with no name"))
}

// addFilenameFlag gives a command the flag --filename, and returns a function that reads those files.
func addFilenameFlag(command *cobra.Command) func() ([]document, error) {
	command.Args = cobra.NoArgs
	paths := command.Flags().StringArrayP("filename", "f", nil,
		"a file of YAML or JSON, a directory of them, or - for standard input")
	_ = command.MarkFlagRequired("filename")
	return func() (documents []document, err error) {
		for _, path := range *paths {
			for _, file := range expandPath(path) {
				objects, err := readManifests(file)
				if err != nil {
					return nil, err
				}
				for _, object := range objects {
					documents = append(documents, document{file, object})
				}
			}
		}
		return documents, nil
	}
}

// expandPath returns the manifests in a directory, or any other path as it is.
func expandPath(path string) []string {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	var files []string
	for _, entry := range entries {
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name()))
		if isManifest && !entry.IsDir() && !strings.HasPrefix(entry.Name(), "kustomization.") {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files
}

func readManifests(path string) ([]*unstructured.Unstructured, error) {
	if path == "-" {
		return manifest.Read("standard input", os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return manifest.Read(path, file)
}

// validateDocument returns the errors for which the API server, or else the operator, would reject a document.
func validateDocument(ctx context.Context, admitter *manifest.Admitter,
	d document,
) (app *compose.Application, problems []error) {
	resource, problems := admitter.Admit(ctx, d.Unstructured)
	var err error
	switch resource := resource.(type) {
	case *v1.Stack:
		app, err = compose.Checked(resource)
		if err == nil && resource.Spec.Database != nil {
			if databaseErr := databasespecs.Check(resource.Spec.Database); databaseErr != nil {
				err = fmt.Errorf("database.%w", databaseErr)
			}
		}
	case *v1.Database:
		err = databasespecs.Check(&resource.Spec.Postgres)
	case *v1.Server:
		err = workload.Check(&resource.Spec.Workload)
	case *v1.AppService:
		err = cmp.Or(timing.Check(resource.Spec.Timing), workload.Check(&resource.Spec.Workload))
	}
	if err != nil {
		return nil, []error{fmt.Errorf("spec.%w", err)}
	}
	return app, problems
}

func printProblems(d document, problems []error) {
	for _, problem := range problems {
		printLine(os.Stderr, "%s: %s", d.String(), problem.Error())
	}
}
