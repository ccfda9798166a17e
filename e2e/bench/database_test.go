//go:build e2e

package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

// contender is a PostgreSQL operator with default settings, running three instances named db.
type contender struct {
	name string
	// label and its value select the instances.
	label, value  string
	create        func()
	getConnConfig func() *pgx.ConnConfig
	// waitForHealthy waits for three healthy instances, and returns the primary's name.
	waitForHealthy func() string
	switchover     func(to string)
	// stepDown, where the operator has it, is a switchover that names no replica.
	stepDown func()
	// evictOperator moves the operator off a node that is about to fail.
	evictOperator func(node string)
	// measureStandbyLoss is set where commits wait for a standby.
	measureStandbyLoss func(framework.CommitWriter, *results)
}

func newBrollyContender(s *harness.TestNamespace) contender {
	return newDatabaseContender(framework.NewDatabase(s, "db"))
}

func newDatabaseContender(db framework.Database) contender {
	return contender{
		name: "Brolly", label: v1.LabelComponent, value: "database",
		create: func() {
			framework.StartDatabase(db.TestNamespace, "instances: 3, deletionPolicy: Delete, storage: {size: 1Gi}")
		},
		getConnConfig:  func() *pgx.ConnConfig { return db.GetConnConfig(db.ResourceName) },
		waitForHealthy: func() string { return db.WaitForThreeHealthy()[0].Name },
		switchover:     func(to string) { db.Annotate(v1.RequestSwitchover, to) },
		stepDown:       func() { db.Annotate(v1.RequestSwitchover, "any") },
		evictOperator:  func(string) {}, // Failover needs no operator.

		measureStandbyLoss: func(writer framework.CommitWriter, results *results) { measureStandbyLoss(db, writer, results) },
	}
}

// The limits on a pause in writes, when one of three instances is lost.
const (
	maxPrimaryLossPause = 30 * time.Second
	maxStandbyLossPause = 15 * time.Second
)

// measureStandbyLoss injects faults into the standby that commits wait for.
func measureStandbyLoss(db framework.Database, writer framework.CommitWriter, results *results) {
	for _, loss := range []struct {
		name   string
		inject func(standby *corev1.Pod) (undo func())
	}{
		{"Write pause: the synchronous standby's node loses power", func(standby *corev1.Pod) func() {
			return framework.PowerOffNode(db.TestNamespace, standby.Spec.NodeName)
		}},
		{"Write pause: the synchronous standby stalls", func(standby *corev1.Pod) func() { return db.StallReceiver(standby.Name) }},
	} {
		for range 2 {
			db.WaitForThreeHealthy()
			standby, began := db.GetPromotableStandbys()[0], time.Now()
			undo := loss.inject(harness.Get[corev1.Pod](db.TestNamespace, standby))
			db.WaitFor("Patroni to drop the standby", func() bool { return !slices.Contains(db.GetPromotableStandbys(), standby) })
			writer.WaitForCommits()
			undo()
			db.WaitForThreeHealthy()
			_, pause := writer.GetStatsSince(began)
			if results.add(loss.name, "Brolly", pause.Seconds()); pause > maxStandbyLossPause {
				db.Errorf("%s: %s is over the limit of %s", loss.name, pause, maxStandbyLossPause)
			}
		}
	}
}

func newCloudNativePGContender(s *harness.TestNamespace, postgresImage string) contender {
	const kind, namespace = "clusters.postgresql.cnpg.io", "cnpg-system"
	module := framework.RunCommand(s, "go", "list", "-C", "../tools/cloudnative-pg", "-m", "-f", "{{.Dir}}", "github.com/cloudnative-pg/cloudnative-pg")
	manifest, err := os.ReadFile(module + "/releases/cnpg-1.31.0.yaml")
	s.Must(err)
	path := filepath.Join(s.TempDir(), "cnpg.yaml")
	s.Must(os.WriteFile(path, bytes.ReplaceAll(manifest, []byte("ghcr.io/cloudnative-pg/"), []byte(framework.Registry+"/")), 0o600))
	framework.RunCommand(s, "kubectl", "apply", "--server-side", "-f", path)
	s.Cleanup(func() { framework.RunCommand(s, "kubectl", "delete", "-f", path, "--wait=false") })
	available := func() {
		framework.RunCommand(s, "kubectl", "-n", namespace, "rollout", "status", "deployment/cnpg-controller-manager")
	}
	available()
	// The same PostgreSQL as Brolly's. CloudNativePG reads the version from the tag.
	framework.RunCommand(s, "crane", "copy", postgresImage, framework.Registry+"/postgresql:17.12")
	cluster := `{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db},
		spec: {instances: 3, imageName: "example.com/postgresql:17.12", postgresUID: 100, postgresGID: 102, storage: {size: 1Gi}}}`
	s.WaitUntil("its webhook", func() error { return s.TryApply(cluster, client.DryRunAll) })
	healthy := func() (primary string) {
		s.WaitFor("a healthy cluster", func() bool {
			status := strings.Fields(framework.RunKubectl(s, "get", kind, "db", "-o", "jsonpath={.status.currentPrimary} {.status.readyInstances} {.status.phase}"))
			primary = append(status, "")[0]
			return len(status) > 2 && strings.Join(status[1:], " ") == "3 Cluster in healthy state"
		})
		return primary
	}
	return contender{
		name: "CloudNativePG", label: "cnpg.io/cluster", value: "db",
		create: func() {
			s.Apply(cluster)
			framework.RunKubectl(s, "wait", kind+"/db", "--for=jsonpath={.status.readyInstances}=3", "--timeout="+framework.Timeout.String())
		},
		getConnConfig: func() *pgx.ConnConfig {
			connection, err := pgx.ParseConfig(string(harness.Get[corev1.Secret](s, "db-app").Data["uri"]) + "?sslmode=require")
			s.Must(err)
			connection.Host = harness.Get[corev1.Service](s, "db-rw").Spec.ClusterIP
			return connection
		},
		waitForHealthy: func() (primary string) {
			s.WaitFor("two replicas to stream", func() bool {
				primary = healthy()
				return framework.HasTwoStreamingReplicas(s, primary, "state = 'streaming'")
			})
			return primary
		},
		switchover: func(to string) { // As its kubectl plugin does.
			framework.RunKubectl(s, "patch", kind, "db", "--subresource=status", "--type=merge", "-p", fmt.Sprintf(
				`{"status": {"targetPrimary": %q, "targetPrimaryTimestamp": %q, "phase": "Switchover in progress"}}`, to, time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")))
		},
		evictOperator: func(node string) {
			framework.RunKubectl(s, "taint", "node", node, "test=test:PreferNoSchedule")
			framework.RunCommand(s, "kubectl", "-n", namespace, "delete", "pods", "--field-selector=spec.nodeName="+node)
			available()
			framework.RunKubectl(s, "taint", "node", node, "test-")
		},
	}
}

// BenchmarkDatabase measures both operators on one cluster, one after the other.
func BenchmarkDatabase(b *testing.B) {
	framework.RequireSandbox(b)
	results := newResults(b, "database")
	s := framework.NewSerialNamespace(b)
	s.Timeout = 2 * framework.Timeout
	// Neither is to be timed pulling the image.
	postgresImage := framework.StartDatabase(s, "instances: 3, deletionPolicy: Delete").WaitForReady().Status.Image
	harness.Delete[v1.Database](s, "db")
	harness.WaitForDeletion[corev1.PersistentVolumeClaim](s, "data-db-0")
	for _, newContender := range []func(*harness.TestNamespace) contender{newBrollyContender, func(s *harness.TestNamespace) contender { return newCloudNativePGContender(s, postgresImage) }} {
		b.Run("contender", func(b *testing.B) {
			s := framework.NewSerialNamespace(b)
			s.Timeout = 2 * framework.Timeout
			measureDatabase(s, newContender(s), results)
		})
	}
}

// measureWritePause returns the longest wait for a commit, in seconds, from a fault until all instances are healthy.
func (c contender) measureWritePause(writer framework.CommitWriter, injectFault func(primary *corev1.Pod) (undo func())) float64 {
	s := writer.Namespace
	primary := harness.Get[corev1.Pod](s, c.waitForHealthy())
	c.evictOperator(primary.Spec.NodeName)
	writer.WaitForCommits()
	began := time.Now()
	undo := injectFault(primary)
	s.WaitFor("another instance to take writes", func() bool { return writer.ServerAddress() != primary.Status.PodIP })
	writer.WaitForCommits()
	undo()
	c.waitForHealthy()
	writer.WaitForCommits()
	_, pause := writer.GetStatsSince(began)
	return pause.Seconds()
}

func measureDatabase(s *harness.TestNamespace, c contender, results *results) {
	began := time.Now()
	c.create()
	results.add("Three instances ready", c.name, time.Since(began).Seconds())
	writer := framework.StartCommitWriter(s, c.getConnConfig())
	measure := func(name string, runs int, injectFault func(primary *corev1.Pod) (undo func())) {
		for range runs {
			pause := c.measureWritePause(writer, injectFault)
			if results.add(name, c.name, pause); c.name == "Brolly" && pause > maxPrimaryLossPause.Seconds() {
				s.Errorf("%s: %.1f s is over the limit of %s", name, pause, maxPrimaryLossPause)
			}
		}
	}
	switchover := func(to func(string)) func(*corev1.Pod) func() {
		return func(primary *corev1.Pod) func() {
			pods := s.ListPods(c.label, c.value)
			to(pods[slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Name != primary.Name && pod.Status.Phase == corev1.PodRunning })].Name)
			return func() {}
		}
	}
	measure("Write pause: switchover to a named replica", 3, switchover(c.switchover))
	if c.stepDown != nil {
		measure("Write pause: switchover to any replica", 3, switchover(func(string) { c.stepDown() }))
	}
	measure("Write pause: drain", 3, func(primary *corev1.Pod) func() {
		framework.RunKubectl(s, "drain", primary.Spec.NodeName, "--pod-selector="+c.label+"="+c.value, "--delete-emptydir-data")
		return func() { framework.RunKubectl(s, "uncordon", primary.Spec.NodeName) }
	})
	measure("Write pause: primary's pod deleted", 3, func(primary *corev1.Pod) func() {
		framework.RunKubectl(s, "delete", "pod", primary.Name, "--grace-period=1", "--wait=false")
		return func() {}
	})
	measure("Write pause: power cut", 1, func(primary *corev1.Pod) func() { return framework.PowerOffNode(s, primary.Spec.NodeName) })
	measure("Write pause: partition", 1, func(primary *corev1.Pod) func() { return framework.PartitionNode(s, primary.Spec.NodeName) })
	if c.measureStandbyLoss != nil {
		c.measureStandbyLoss(writer, results)
	}
	lost, err := writer.CountLostCommits(s.Context())
	s.Must(err)
	results.add("Acknowledged commits lost", c.name, float64(lost))
}
