package harness

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/status"
)

// Resource is a pointer to one of Brolly's kinds.
type Resource[T any] interface {
	*T
	v1.Resource
}

// WaitForState waits for a resource to be in a state at its current generation, with a message that has the text.
func WaitForState[T any, P Resource[T]](s *TestNamespace, name, state, text string) P {
	s.Helper()
	return WaitForObject[T, P](s, name, "be "+state+" with \""+text+"\"", func(resource P) bool {
		outcome := status.FromConditions(resource)
		return outcome.State == state && strings.Contains(outcome.Message, text)
	})
}

// WaitForStackReady waits for the Stack named shop to be ready.
func (s *TestNamespace) WaitForStackReady() *v1.Stack {
	s.Helper()
	return WaitForState[v1.Stack](s, "shop", v1.Ready, "")
}

// WaitForStackStalled waits for the Stack named shop to be stalled with a message that has the text.
func (s *TestNamespace) WaitForStackStalled(text string) *v1.Stack {
	s.Helper()
	return WaitForState[v1.Stack](s, "shop", v1.Stalled, text)
}

// RunStack applies a spec as the Stack named shop, and waits for it to be ready.
func (s *TestNamespace) RunStack(spec string) *v1.Stack {
	s.Helper()
	s.Apply(BuildStack(spec))
	return s.WaitForStackReady()
}

// ListPods returns the pods with a label that are not being deleted.
func (s *TestNamespace) ListPods(label, value string) []corev1.Pod {
	s.Helper()
	var pods corev1.PodList
	s.Must(s.Client.List(s.Context(), &pods, client.MatchingLabels{label: value}))
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// GetPodIDs names the pods of a component, so that a test can tell whether any was replaced.
func (s *TestNamespace) GetPodIDs(component string) string {
	s.Helper()
	var ids []types.UID
	for _, pod := range s.ListPods(v1.LabelComponent, component) {
		ids = append(ids, pod.UID)
	}
	if len(ids) == 0 {
		s.Fatalf("%s has no pods", component)
	}
	slices.Sort(ids)
	return string(digest.Marshal(ids))
}

// ListEvents returns the messages of the events with a reason, once for each time that it happened.
func (s *TestNamespace) ListEvents(reason string) []string {
	s.Helper()
	var events corev1.EventList
	s.Must(s.Client.List(s.Context(), &events, client.MatchingFields{"reason": reason}))
	var messages []string
	for _, event := range events.Items {
		messages = append(messages, event.Message)
		if event.Series != nil {
			messages = append(messages, slices.Repeat([]string{event.Message}, int(event.Series.Count)-1)...)
		}
	}
	return messages
}

// WaitForEvent waits for an event with a reason, whose message has the text.
func (s *TestNamespace) WaitForEvent(reason, text string) {
	s.Helper()
	s.WaitFor("an event "+reason+" with \""+text+"\"", func() bool {
		return slices.ContainsFunc(s.ListEvents(reason), func(message string) bool { return strings.Contains(message, text) })
	})
}

// WaitForEvents waits for at least minCount events with a reason, since they are recorded asynchronously, and returns all their messages.
func (s *TestNamespace) WaitForEvents(reason string, minCount int) (messages []string) {
	s.Helper()
	s.WaitUntil(fmt.Sprintf("%d events with reason %s", minCount, reason), func() error {
		messages = s.ListEvents(reason)
		if len(messages) < minCount {
			return fmt.Errorf("the events are %q", messages)
		}
		return nil
	})
	return messages
}

// logDiagnostics logs the statuses, pods and events of the namespace.
func (s *TestNamespace) logDiagnostics() {
	ctx := context.Background()
	var stacks v1.StackList
	var databases v1.DatabaseList
	var pods corev1.PodList
	var events corev1.EventList
	for _, list := range []client.ObjectList{&stacks, &databases, &pods, &events} {
		if err := s.Client.List(ctx, list); err != nil {
			s.Log(err)
		}
	}
	for i := range stacks.Items {
		s.Logf("stack: %s", digest.Marshal(stacks.Items[i].Status))
	}
	for _, database := range databases.Items {
		s.Logf("database: %s %s", digest.Marshal(database.Status.Conditions), digest.Marshal([]any{database.Status.Members, database.Status.Operation, database.Status.Backups}))
	}
	for _, pod := range pods.Items {
		s.Logf("pod %s on %s: %s %s", pod.Name, pod.Spec.NodeName, pod.Status.Phase, pod.Annotations["status"])
	}
	for _, event := range events.Items {
		if event.Type == corev1.EventTypeWarning || strings.HasPrefix(event.ReportingController, "brolly") {
			s.Logf("event on %s: %s: %s", event.InvolvedObject.Name, event.Reason, event.Message)
		}
	}
}
