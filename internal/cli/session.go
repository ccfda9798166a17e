package cli

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/hint"
	"brolly.dev/brolly/internal/kube"
)

// session is what the commands share.
type session struct {
	flags *genericclioptions.ConfigFlags
	// parsed is true once the command line has been validated.
	parsed  bool
	output  string
	timeout time.Duration

	// connect sets the rest. namespaceFromFlag is true if --namespace was given.
	client.Client
	core              coreclient.CoreV1Interface
	namespace         string
	namespaceFromFlag bool
}

func (s *session) connect() error {
	config, err := s.flags.ToRESTConfig()
	if err != nil || s.Client != nil {
		return err
	}
	config.QPS, config.UserAgent = -1, "kubectl-brolly"
	s.namespace, s.namespaceFromFlag, err = s.flags.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return err
	}
	s.core, err = coreclient.NewForConfig(config)
	if err != nil {
		return err
	}
	s.Client, err = client.New(config, client.Options{Scheme: kube.Scheme, FieldOwner: config.UserAgent})
	return err
}

// setAction sets the function that a command runs.
func (s *session) setAction(command *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	command.RunE = func(command *cobra.Command, args []string) error {
		if !slices.Contains([]string{"", "json", "yaml"}, s.output) {
			return newUsageError("--output takes json or yaml, not %q", s.output)
		}
		s.parsed = true
		return run(command.Context(), args)
	}
	return command
}

// setStackAction is setAction for a command whose first argument names a Stack.
func (s *session) setStackAction(command *cobra.Command,
	run func(ctx context.Context, stack *v1.Stack, args []string) error,
) *cobra.Command {
	return s.setNamedAction(command, func(ctx context.Context, name string, args []string) error {
		stack, err := s.getStack(ctx, name)
		if err != nil {
			return err
		}
		return run(ctx, stack, args)
	})
}

// setNamedAction is setAction for a command that connects to the cluster, and whose first argument is a name.
func (s *session) setNamedAction(command *cobra.Command, run func(ctx context.Context, name string, args []string) error) *cobra.Command {
	if command.Args == nil {
		command.Args = cobra.MaximumNArgs(1)
	}
	command.ValidArgsFunction = func(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 || s.connect() != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return s.listStackNames(command.Context()), cobra.ShellCompDirectiveNoFileComp
	}
	return s.setAction(command, func(ctx context.Context, args []string) error {
		if err := s.connect(); err != nil {
			return err
		}
		if len(args) == 0 || args[0] == "" || command.ArgsLenAtDash() == 0 {
			return newUsageError("name a Stack%s", formatChoices(s.listStackNames(ctx)))
		}
		return run(ctx, args[0], args[1:])
	})
}

type missingStackError struct{ error }

func (s *session) getStack(ctx context.Context, name string) (*v1.Stack, error) {
	name, stack := strings.TrimPrefix(name, "stack/"), &v1.Stack{}
	if found, err := kube.Find(ctx, s, s.namespace, name, stack); found || err != nil {
		return stack, err
	}
	names := s.listStackNames(ctx)
	return nil, missingStackError{fmt.Errorf("namespace %s has no Stack %q%s", s.namespace, name,
		cmp.Or(hint.SuggestClosest(name, names), formatChoices(names)))}
}

func (s *session) listStackNames(ctx context.Context) []string {
	all := &metav1.PartialObjectMetadataList{APIVersion: v1.GroupVersion.String(), Kind: "StackList"}
	_ = s.List(ctx, all, client.InNamespace(s.namespace)) // They are only for completion and suggestions.
	var names []string
	for _, stack := range all.Items {
		names = append(names, stack.Name)
	}
	return names
}

func formatChoices(names []string) string {
	if len(names) == 0 || len(names) > 12 {
		return ""
	}
	return "; there is " + strings.Join(names, ", ")
}

func (s *session) refreshObject(ctx context.Context, object client.Object) error {
	key := client.ObjectKeyFromObject(object)
	reflect.ValueOf(object).Elem().SetZero() // Decoding would keep the fields that the response omits.
	object.SetNamespace(key.Namespace)
	object.SetName(key.Name)
	return s.Get(ctx, key, object)
}

func (s *session) setAnnotation(ctx context.Context, object client.Object, key, value string) error {
	if lifecycle, _ := object.(v1.Resource).Common(); lifecycle.Paused {
		return fmt.Errorf("%s is paused: remove spec.paused first", object.GetName())
	}
	before := object.DeepCopyObject().(client.Object)
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{key: value}))
	return s.Patch(ctx, object, client.MergeFrom(before))
}
