package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"reflect"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/cli-runtime/pkg/printers"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/dryrun"
	"brolly.dev/brolly/stack/revision"
)

// statusReport is the result of the status command.
type statusReport struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`

	status.Outcome `json:",inline"`

	Version  string            `json:"version,omitempty"`
	Revision int64             `json:"revision,omitempty"`
	URL      string            `json:"url,omitempty"`
	Release  *v1.ReleaseStatus `json:"release,omitempty"`
	// Changes holds how the release differs from the successful revision before it.
	Changes    []revision.Difference `json:"changes,omitempty"`
	Components []componentReport     `json:"components"`
	Backups    *v1.BackupsStatus     `json:"backups,omitempty"`
	Volumes    []v1.VolumeStatus     `json:"volumes,omitempty"`
	Operators  map[string]string     `json:"operators,omitempty"`
	// Notes holds warnings that do not affect readiness.
	Notes []string `json:"notes,omitempty"`
}

type componentReport struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Version  string `json:"version,omitempty"`
	Image    string `json:"image,omitempty"`
	Unpinned bool   `json:"unpinned,omitempty"`

	status.Outcome `json:",inline"`

	Pods      int32       `json:"pods"`
	ReadyPods int32       `json:"readyPods"`
	Members   []v1.Member `json:"members,omitempty"`
}

func (s *session) newStatusCommand() *cobra.Command {
	command := s.addOutputFlag(&cobra.Command{
		Use: "status NAME", Short: "Show a Stack's components, its release and its backups",
		Long: "Shows a Stack's components, its release and its backups.\n\n" +
			"The exit code is 0 if it is ready, 1 if it is stalled, and 3 if it is reconciling or paused.",
	})
	watch := command.Flags().BoolP("watch", "w", false, "show it again whenever it changes")
	return s.setStackAction(command, func(ctx context.Context, stack *v1.Stack, _ []string) error {
		var last *statusReport
		show := func(ctx context.Context) error {
			current, err := s.buildReport(ctx, stack)
			if err != nil || reflect.DeepEqual(current, last) {
				return err
			}
			if *watch && s.output == "" && printers.IsTerminal(os.Stdout) {
				fmt.Print("\x1b[H\x1b[2J")
			} else if last != nil && s.output != "json" {
				fmt.Println("---")
			}
			last = current
			return s.printResult(current, current.printText)
		}
		if *watch {
			return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
				if err := s.refreshObject(ctx, stack); err != nil {
					return false, err
				}
				return false, show(ctx)
			})
		}
		switch err := show(ctx); {
		case err != nil || last.IsReady():
			return err
		case last.IsStalled():
			return exitError{code: exitFailed}
		}
		return exitError{code: exitInProgress}
	})
}

func (s *session) buildReport(ctx context.Context, stack *v1.Stack) (*statusReport, error) {
	var servers v1.ServerList
	var services v1.AppServiceList
	var databases v1.DatabaseList
	var reads errgroup.Group
	for _, kind := range []client.ObjectList{&servers, &services, &databases} {
		reads.Go(func() error {
			if err := s.List(ctx, kind, client.InNamespace(stack.Namespace),
				client.MatchingLabels{v1.LabelStack: stack.Name}); !meta.IsNoMatchError(err) {
				return err
			}
			return nil // The Stack's status reports which operator is missing.
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	reported := stack.Status
	r := &statusReport{
		Name: stack.Name, Namespace: stack.Namespace, Outcome: status.FromConditions(stack), Version: reported.Version,
		Revision: reported.Revision, URL: reported.URL,
		Release: reported.Release, Components: []componentReport{}, Backups: reported.Backups,
		Volumes: reported.Volumes, Operators: reported.Operators, Notes: listVolumeNotes(stack),
	}
	if r.Reason == v1.ReasonPaused {
		r.State = v1.Paused
	}
	r.addNote(stack, v1.BackupsHealthy, metav1.ConditionFalse, "backups")
	r.addNote(stack, v1.OperatorsCurrent, metav1.ConditionFalse, "operators")
	live := map[string]componentReport{}
	for _, server := range servers.Items {
		live[server.Name] = componentReport{
			Outcome: status.FromConditions(&server), Pods: server.Status.Replicas, ReadyPods: server.Status.ReadyReplicas,
		}
	}
	for _, service := range services.Items {
		live[service.Name] = componentReport{
			Outcome: status.FromConditions(&service), Pods: service.Status.Replicas,
			ReadyPods: service.Status.ReadyReplicas,
		}
	}
	for _, database := range databases.Items {
		item := componentReport{
			Outcome: status.FromConditions(&database), Pods: database.Status.Instances,
			ReadyPods: database.Status.ReadyInstances, Members: database.Status.Members, Image: database.Status.Image,
		}
		if database.Status.Version != 0 {
			item.Version = fmt.Sprint("PostgreSQL ", database.Status.Version)
		}
		live[database.Name] = item
		r.addNote(&database, v1.UpdateAvailable, metav1.ConditionTrue, "database")
		for _, warning := range ptr.Deref(database.Status.Bootstrap, v1.BootstrapStatus{}).Warnings {
			r.Notes = append(r.Notes, "import: "+warning)
		}
	}
	for _, listed := range reported.Components {
		item, exists := live[v1.ComponentName(stack.Name, listed.Name)]
		if !exists {
			item.Outcome = status.Reconciling(v1.ReasonWaiting, "%s", cmp.Or(listed.Message, "it does not exist"))
		}
		item.Name, item.Kind, item.Version = listed.Name, listed.Kind, cmp.Or(item.Version, listed.Version)
		item.Image, item.Unpinned = cmp.Or(item.Image, listed.Image), listed.Unpinned
		r.Components = append(r.Components, item)
	}
	var err error
	r.Changes, err = s.readReleaseChanges(ctx, stack)
	return r, err
}

// listVolumeNotes describes the volumes that a bootstrap has not filled as their source had them.
func listVolumeNotes(stack *v1.Stack) (notes []string) {
	for _, volume := range stack.Status.Volumes {
		if volume.Message != "" {
			notes = append(notes, "volume "+volume.Name+" was not fully copied, as "+volume.Message)
		}
	}
	return notes
}

// readReleaseChanges returns nothing for a user who may not read revisions.
func (s *session) readReleaseChanges(ctx context.Context, stack *v1.Stack) ([]revision.Difference, error) {
	if stack.Status.Release == nil {
		return nil, nil
	}
	entries, err := dryrun.History(ctx, s, stack)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	latest := &entries[len(entries)-1]
	err = latest.CompareWithPrevious(entries)
	return latest.Changes, err
}

func (r *statusReport) addNote(resource v1.Resource, conditionType string, when metav1.ConditionStatus, prefix string) {
	_, status := resource.Common()
	if condition := meta.FindStatusCondition(status.Conditions, conditionType); condition != nil &&
		condition.Status == when {
		r.Notes = append(r.Notes, prefix+": "+condition.Message)
	}
}
