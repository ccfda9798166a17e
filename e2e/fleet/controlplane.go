package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"brolly.dev/brolly/internal/kube"
)

const (
	outputDirectory = "dist/fleet"
	// A namespace holds this many stacks, and a node the pods of stacksPerNode.
	stacksPerNamespace = 10
	stacksPerNode      = 15
)

func getStackName(i int) string     { return fmt.Sprintf("s%04d", i) }
func getNamespaceName(i int) string { return fmt.Sprintf("team%03d", i/stacksPerNamespace) }

// controlPlane is a fresh control plane: the real API server, controller manager and scheduler, with kwok's nodes.
type controlPlane struct {
	client.WithWatch
	ctx         context.Context
	environment *envtest.Environment
	core        *kubernetes.Clientset
	// cache has the Deployments and the StatefulSets.
	cache        cache.Cache
	processes    map[string]*exec.Cmd
	databaseStub *databaseStub
	stop         func()
}

func findModuleDir(tool, module string) string {
	return strings.TrimSpace(string(mustValue(exec.Command("go", "list", "-C", "e2e/tools/"+tool, "-m", "-f", "{{.Dir}}", module).Output())))
}

// newControlPlane starts one with the CRDs in a directory, and with the namespaces and the volumes for a number of stacks.
func newControlPlane(crds string, count int) *controlPlane {
	must(os.MkdirAll(outputDirectory, 0o750))
	environment := &envtest.Environment{CRDDirectoryPaths: []string{crds}, ControlPlaneStartTimeout: time.Minute, ControlPlaneStopTimeout: time.Second}
	environment.ControlPlane.Etcd = &envtest.Etcd{Path: mustValue(exec.LookPath("etcd"))}
	environment.ControlPlane.Etcd.Configure().Set("quota-backend-bytes", "8000000000")
	server := environment.ControlPlane.GetAPIServer()
	server.Path = mustValue(exec.LookPath("kube-apiserver"))
	server.Configure().Set("service-cluster-ip-range", "10.96.0.0/16").Set("advertise-address", "10.244.0.1").Disable("disable-admission-plugins")
	config := mustValue(environment.Start())
	config.QPS = -1
	ctx, cancel := context.WithCancel(context.Background())
	p := &controlPlane{
		WithWatch: mustValue(client.NewWithWatch(config, client.Options{Scheme: kube.Scheme})), ctx: ctx, environment: environment,
		core: kubernetes.NewForConfigOrDie(config), processes: map[string]*exec.Cmd{},
	}
	p.cache = mustValue(cache.New(config, cache.Options{Scheme: kube.Scheme, DefaultTransform: cache.TransformStripManagedFields()}))
	go func() { must(p.cache.Start(ctx)) }()
	p.stop = func() {
		cancel()
		for name := range p.processes {
			p.stopProcess(name, os.Kill)
		}
		p.databaseStub.stop()
		_ = environment.Stop() // What is slow to stop is killed.
	}
	admin := p.writeKubeconfig("admin", "")
	unlimited := []string{admin, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=2000", "--kube-api-burst=4000"}
	p.startProcess("controllers", "kube-controller-manager", unlimited...)
	p.startProcess("scheduler", "kube-scheduler", unlimited...)
	stages := findModuleDir("kwok", "sigs.k8s.io/kwok") + "/kustomize/stage/"
	p.startProcess("kwok", "kwok", admin, "--manage-all-nodes", "--cidr=10.244.0.1/16", "--node-lease-duration-seconds=120", "--config="+stages+"node/fast/node-initialize.yaml",
		"--config="+stages+"pod/fast/pod-ready.yaml", "--config="+stages+"pod/fast/pod-delete.yaml")
	p.databaseStub = newDatabaseStub(p)
	p.createNodesAndVolumes(count)
	return p
}

// writeKubeconfig returns the flag for a client with a token, or with none, for an administrator.
func (p *controlPlane) writeKubeconfig(name, token string) string {
	config, path := mustValue(clientcmd.Load(p.environment.KubeConfig)), filepath.Join(outputDirectory, name+".kubeconfig")
	for _, user := range config.AuthInfos {
		if token != "" {
			user.ClientCertificateData, user.ClientKeyData, user.Token = nil, nil, token
		}
	}
	must(clientcmd.WriteToFile(*config, path))
	return "--kubeconfig=" + path
}

func (p *controlPlane) startProcess(name, program string, args ...string) {
	process := exec.Command(program, args...)
	process.Stderr, process.SysProcAttr = mustValue(os.Create(filepath.Join(outputDirectory, name+".log"))), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(process.Start())
	p.processes[name] = process
}

func (p *controlPlane) stopProcess(name string, signal os.Signal) {
	_ = p.processes[name].Process.Signal(signal)
	_ = p.processes[name].Wait() // It exits by the signal.
	delete(p.processes, name)
}

// runConcurrently calls do for each index below count, sixteen at a time.
func runConcurrently(count int, do func(i int) error) {
	var work errgroup.Group
	work.SetLimit(16)
	for i := range count {
		work.Go(func() error { return do(i) })
	}
	must(work.Wait())
}

func (p *controlPlane) createNodesAndVolumes(count int) {
	capacity := corev1.ResourceList{"cpu": resource.MustParse("64"), "memory": resource.MustParse("256Gi"), "pods": resource.MustParse("250")}
	runConcurrently(count/stacksPerNode+3, func(i int) error {
		name := fmt.Sprint("node", i)
		return p.Create(p.ctx, &corev1.Node{
			Name: name, Labels: map[string]string{corev1.LabelHostname: name}, Status: corev1.NodeStatus{Capacity: capacity, Allocatable: capacity},
		})
	})
	must(p.Create(p.ctx, &storagev1.StorageClass{
		Name: "disk", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}, Provisioner: "kubernetes.io/no-provisioner",
	}))
	runConcurrently(count, func(i int) error {
		err := client.IgnoreAlreadyExists(p.Create(p.ctx, &corev1.Namespace{Name: getNamespaceName(i)}))
		for _, claim := range []string{"data-" + getStackName(i) + "-database-0", "backup-" + getStackName(i) + "-database"} {
			err = errors.Join(err, p.Create(p.ctx, &corev1.PersistentVolume{Name: claim, Spec: corev1.PersistentVolumeSpec{
				StorageClassName: "disk", AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, Capacity: corev1.ResourceList{"storage": resource.MustParse("20Gi")},
				ClaimRef:               &corev1.ObjectReference{Namespace: getNamespaceName(i), Name: claim},
				PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/" + claim}},
			}}))
		}
		return err
	})
}

// waitForCount waits for a count to be reached, and returns the seconds since a start. To count many takes longer, and so is done less often.
func (p *controlPlane) waitForCount(startTime time.Time, description string, expected int, count func() int) float64 {
	last, lastProgress, lastLog := -1, time.Now(), time.Now()
	must(wait.PollUntilContextCancel(p.ctx, 20*time.Millisecond+time.Duration(expected)*100*time.Microsecond, true, func(context.Context) (bool, error) {
		if now := count(); now != last {
			last, lastProgress = now, time.Now()
		}
		if time.Since(lastLog) > 30*time.Second {
			lastLog = time.Now()
			log.Printf("%s: %d of %d", description, last, expected)
		}
		for name, process := range p.processes {
			if mustValue(mustValue(procfs.NewProc(process.Process.Pid)).Stat()).State == "Z" {
				return false, fmt.Errorf("%s has stopped; its log is in %s", name, outputDirectory)
			}
		}
		if time.Since(lastProgress) > 10*time.Minute {
			return false, fmt.Errorf("%s: stuck at %d of %d; the logs are in %s", description, last, expected, outputDirectory)
		}
		return last >= expected, nil
	}))
	return time.Since(startTime).Seconds()
}

// countRolledOut counts the first stacks' Deployments and StatefulSets that are ready, but for applications' with another image.
func (p *controlPlane) countRolledOut(stacks int, image string) (count int) {
	var deployments appsv1.DeploymentList
	var sets appsv1.StatefulSetList
	must(errors.Join(p.cache.List(p.ctx, &deployments, client.UnsafeDisableDeepCopy), p.cache.List(p.ctx, &sets, client.UnsafeDisableDeepCopy)))
	for i := range deployments.Items {
		d := &deployments.Items[i]
		runs := d.Spec.Template.Spec.Containers[0].Image
		if (runs == image || runs == postgresImage) && d.Name < getStackName(stacks) && d.Status.ObservedGeneration == d.Generation && d.Status.Replicas == 1 && d.Status.UpdatedReplicas == 1 && d.Status.AvailableReplicas == 1 {
			count++
		}
	}
	for i := range sets.Items {
		if sets.Items[i].Name < getStackName(stacks) {
			count += int(sets.Items[i].Status.ReadyReplicas)
		}
	}
	return count
}
