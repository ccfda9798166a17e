package integration

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/pods"
	"brolly.dev/brolly/stack/compose"
)

const (
	// unblockAnnotation, as an annotation on a pod whose image says slow, unblocks it.
	unblockAnnotation = "test/go"
	// crashAnnotation makes a pod that works crash repeatedly, from the timestamp that is its value.
	crashAnnotation = "test/crash"
	// behaviorKey, in a ConfigMap or a Secret of a pod's envFrom, adds to its image's name.
	behaviorKey = "BEHAVIOR"
)

// registryStub maps each tag that has a digest to that digest, and each digest to what it adds to the image's name.
// Any other image is one that was loaded onto the nodes.
var registryStub sync.Map

// pushImage points a tag at a digest that depends on content, and returns the digest.
func pushImage(tag, content string) string {
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content)))
	registryStub.Store(digest, content)
	registryStub.Store(tag, digest)
	return digest
}

func lookUpImage(key string) string {
	value, _ := registryStub.Load(key)
	text, _ := value.(string)
	return text
}

// startKubeletStub gives each pod the status that its image's name asks for: missing, crash, slow, or
// none of these for one that works. One named graceful exits with 0 when it is deleted.
func startKubeletStub(ctx context.Context, config *rest.Config) error {
	manager, err := ctrl.NewManager(config, ctrl.Options{Scheme: kube.Scheme, Metrics: metrics.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	reconciler := reconcile.AsReconciler(manager.GetClient(), kubeletStub{manager.GetClient(), &sync.Map{}})
	if err := ctrl.NewControllerManagedBy(manager).For(&corev1.Pod{}).Complete(reconciler); err != nil {
		return err
	}
	go func() { _ = manager.Start(ctx) }()
	return nil
}

type kubeletStub struct {
	client.Client
	// behaviors holds each pod's by its UID, as a pod reads its environment once.
	behaviors *sync.Map
}

func (k kubeletStub) readBehavior(ctx context.Context, pod *corev1.Pod) (string, error) {
	if known, isKnown := k.behaviors.Load(pod.UID); isKnown {
		return known.(string), nil
	}
	container := pod.Spec.Containers[0]
	behavior := container.Image + " " + lookUpImage(cmp.Or(compose.GetDigest(container.Image), lookUpImage(container.Image)))
	for _, source := range container.EnvFrom {
		var configMap corev1.ConfigMap
		var secret corev1.Secret
		var err error
		if source.ConfigMapRef != nil {
			err = adminClient.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: source.ConfigMapRef.Name}, &configMap)
		} else {
			err = adminClient.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: source.SecretRef.Name}, &secret)
		}
		if err != nil {
			return "", err
		}
		behavior += " " + configMap.Data[behaviorKey] + string(secret.Data[behaviorKey])
	}
	k.behaviors.Store(pod.UID, behavior)
	return behavior, nil
}

// setPullStatus gives the status of a pod that only pulls images.
func setPullStatus(pod *corev1.Pod) {
	pod.Status.Phase, pod.Status.ContainerStatuses = corev1.PodFailed, nil
	for _, container := range pod.Spec.Containers {
		status := corev1.ContainerStatus{Name: container.Name, Image: container.Image}
		name, _, _ := strings.Cut(container.Image, "@")
		name, _, _ = strings.Cut(name, ":")
		digest := cmp.Or(compose.GetDigest(container.Image), lookUpImage(container.Image))
		switch {
		case strings.Contains(container.Image+lookUpImage(digest), "missing"):
			pod.Status.Phase, status.State.Waiting = corev1.PodPending, &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}
		case digest == "":
			name, digest = "docker.io/library/import-2027-01-01", "sha256:"+strings.Repeat("0", 64)
			fallthrough
		default:
			status.ImageID = name + "@" + digest
			status.State.Terminated = &corev1.ContainerStateTerminated{ExitCode: 255, StartedAt: pod.CreationTimestamp}
		}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
	}
}

func (k kubeletStub) Reconcile(ctx context.Context, pod *corev1.Pod) (reconcile.Result, error) {
	if pods.IsFinished(pod) {
		return reconcile.Result{}, nil
	}
	before := pod.DeepCopy()
	if pod.Labels[v1.LabelComponent] == v1.PullComponent {
		setPullStatus(pod)
	} else if behavior, err := k.readBehavior(ctx, pod); err == nil || pod.DeletionTimestamp != nil {
		setStatus(pod, behavior)
	} else {
		return reconcile.Result{}, err
	}
	if equality.Semantic.DeepEqual(before.Status, pod.Status) {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, client.IgnoreNotFound(k.Status().Patch(ctx, pod, client.MergeFrom(before)))
}

func setStatus(pod *corev1.Pod, image string) {
	job := pod.Spec.RestartPolicy == corev1.RestartPolicyNever
	status := corev1.ContainerStatus{Name: pod.Spec.Containers[0].Name, Image: pod.Spec.Containers[0].Image}
	newTerminatedState := func(code int32) *corev1.ContainerStateTerminated {
		return &corev1.ContainerStateTerminated{ExitCode: code, StartedAt: pod.CreationTimestamp, FinishedAt: pod.CreationTimestamp}
	}
	pod.Status.Phase = corev1.PodRunning
	switch slow := strings.Contains(image, "slow") && pod.Annotations[unblockAnnotation] == ""; {
	case pod.DeletionTimestamp != nil && strings.Contains(image, "graceful"):
		pod.Status.Phase, status.State.Terminated = corev1.PodSucceeded, newTerminatedState(0)
		status.State.Terminated.FinishedAt = metav1.Now()
	case pod.DeletionTimestamp != nil:
		pod.Status.Phase, status = corev1.PodFailed, append(pod.Status.ContainerStatuses, status)[0]
	case strings.Contains(image, "missing") || strings.Contains(image, "postgresql"):
		pod.Status.Phase, status.State.Waiting = corev1.PodPending, &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}
	case strings.Contains(image, "crash") && job:
		pod.Status.Phase, status.State.Terminated = corev1.PodFailed, newTerminatedState(1)
	case strings.Contains(image, "crash"):
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
		status.RestartCount, status.LastTerminationState.Terminated = 2, newTerminatedState(1)
	case pod.Annotations[crashAnnotation] != "":
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
		status.RestartCount, status.LastTerminationState.Terminated = 2, newTerminatedState(1)
		crashed, _ := time.Parse(time.RFC3339, pod.Annotations[crashAnnotation])
		status.LastTerminationState.Terminated.FinishedAt, pod.Status.Conditions = metav1.NewTime(crashed), nil
	case job && !slow:
		pod.Status.Phase, status.State.Terminated = corev1.PodSucceeded, newTerminatedState(0)
	default:
		status.Ready, status.State.Running = !slow, &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp}
	}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{status}
	if status.Ready {
		// Long enough ago for any minReadySeconds.
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Unix(1, 0)}}
	}
}

// waitForSlowPod waits for a component to have a slow pod that has started, and returns its name.
func waitForSlowPod(s *harness.TestNamespace, component string) string {
	s.Helper()
	var name string
	s.WaitFor("a slow pod of "+component, func() bool {
		all := s.ListPods("brolly.dev/component", component)
		i := slices.IndexFunc(all, func(pod corev1.Pod) bool {
			return strings.Contains(pod.Spec.Containers[0].Image, "slow") && pod.Annotations[unblockAnnotation] == "" && pods.HasStarted(&pod)
		})
		if i >= 0 {
			name = all[i].Name
		}
		return i >= 0
	})
	return name
}

// unblockSlowPod lets a component's slow pod become ready, or end.
func unblockSlowPod(s *harness.TestNamespace, component string) {
	s.Helper()
	harness.Patch[corev1.Pod](s, waitForSlowPod(s, component), `metadata: {annotations: {`+unblockAnnotation+`: "true"}}`)
}
