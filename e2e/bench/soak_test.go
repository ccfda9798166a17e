//go:build e2e

package bench

import (
	"crypto/tls"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/pki"
)

var (
	soakSeed = flag.Uint64("soak.seed", 1, "what chooses the soak's steps")
	soakTime = flag.Duration("soak.time", 30*time.Minute, "for how long the soak disturbs its Stacks")
)

const (
	// checkpointInterval is how often the soak pauses to check that every Stack converges.
	checkpointInterval = 5 * time.Minute
	// maxWritePause is how long a Stack may go without a commit before the next checkpoint is due at once.
	maxWritePause = 2 * time.Minute
)

// soakStack is one Stack in the soak.
type soakStack struct {
	framework.Database
	title  string
	writer framework.CommitWriter
	// database is its spec, and the rest is what the soak changes.
	database                   string
	instanceCount              int
	release, replicas          int
	image, verify              string
	requestCount, failureCount atomic.Int64
	// localCommitCount counts the commits of sessions on a node that was to be cut off.
	localCommitCount int
}

func (stack *soakStack) apply() {
	stack.WaitUntil("an apply", func() error {
		return stack.TryApply(harness.BuildStack(fmt.Sprintf(`{version: "%[1]d", deletionPolicy: Delete, database: {%[2]s}, verify: {args: [exit, "%[5]s"]},
			migration: {args: [sql, "CREATE TABLE IF NOT EXISTS runs (release int); INSERT INTO runs VALUES (%[1]d)"]},
			server: {image: "testapp:%[3]s", args: [serve], port: 8080, replicas: %[4]d}, services: [{name: cart, image: "testapp:%[3]s", args: [serve], port: 8080}]}`,
			stack.release, stack.database, stack.image, stack.replicas, stack.verify)))
	})
}

func (stack *soakStack) applyNextRelease(image, verify string) {
	stack.release, stack.image, stack.verify = stack.release+1, image, verify
	stack.apply()
}

// startClients writes with the instances' certificate, which no change of password touches. Requests use the password.
func (stack *soakStack) startClients() {
	stack.WaitForStackReady()
	connection, secret := stack.GetConnConfig(stack.ResourceName), harness.Get[corev1.Secret](stack.TestNamespace, stack.ResourceName+"-tls").Data
	certificate, err := tls.X509KeyPair(secret[pki.Cert], secret[pki.Key])
	stack.Must(err)
	connection.User, connection.TLSConfig.Certificates = pki.User, []tls.Certificate{certificate}
	stack.writer = framework.StartCommitWriter(stack.TestNamespace, connection)
	server := framework.NewServiceEndpoint(stack.TestNamespace, "shop-server")
	go func() {
		for tick := time.Tick(200 * time.Millisecond); stack.Context().Err() == nil; <-tick {
			stack.requestCount.Add(1)
			if _, err := server.TryGet("/sql", "SELECT 1"); err != nil {
				stack.failureCount.Add(1)
			}
		}
	}()
}

// startLocalWrites opens a session in each instance on a node that is about to be cut off. If a deposed primary
// acknowledged one of its commits, that would be lost. The function that it returns collects them.
func (stack *soakStack) startLocalWrites(node string) (collect func()) {
	inside := func(pod, script string) string {
		output, _ := framework.TryCommand("kubectl", "--request-timeout=10s", "-n", stack.Namespace, "exec", pod, "--", "bash", "-c", script) // A pod that is down acknowledges nothing.
		return output
	}
	var instances []string
	for _, pod := range stack.ListPods(agentapi.LabelRole, "primary") {
		if pod.Spec.NodeName == node {
			instances = append(instances, pod.Name)
			inside(pod.Name, `touch /tmp/go; setsid --fork bash -c 'exec >/tmp/acknowledged 2>/dev/null
				while [ -e /tmp/go ]; do psql app -Atqc "INSERT INTO commits VALUES (-(random() * 1e18)::bigint) RETURNING id" 2>&1 | tr "\n" " "; echo; sleep 0.2; done'`)
		}
	}
	return func() {
		for _, pod := range instances {
			// With a warning, PostgreSQL says that the commit is on the primary alone.
			for line := range strings.Lines(inside(pod, "rm -f /tmp/go; cat /tmp/acknowledged")) {
				if id, err := strconv.ParseInt(strings.TrimSpace(line), 10, 64); err == nil {
					stack.writer.Acknowledge(id)
					stack.localCommitCount++
				}
			}
		}
	}
}

// isWritePaused reports whether no commit was acknowledged within maxWritePause.
func (stack *soakStack) isWritePaused() bool {
	commitCount, _ := stack.writer.GetStatsSince(time.Now().Add(-maxWritePause))
	return commitCount == 0
}

// waitForConvergence waits until the Stack takes commits and its latest release has succeeded or rolled back.
func (stack *soakStack) waitForConvergence() {
	stack.writer.ExpectNoLostCommits()
	stack.WaitForReady()
	harness.WaitForObject(stack.TestNamespace, "shop", "be ready or rolled back", func(current *v1.Stack) bool {
		outcome, release := status.FromConditions(current), current.Status.Release
		return outcome.IsReady() || (outcome.IsStalled() && release != nil && release.Step == "RolledBack")
	})
	framework.NewServiceEndpoint(stack.TestNamespace, "shop-server").WaitForResponse("1", "/sql", "SELECT 1")
}

// runCheckpoint fails the soak unless every Stack converges. Meanwhile there is no fault and no change,
// since a restart or a newer release could end a stall and so hide it.
func runCheckpoint(all []*soakStack, results *results) {
	results.add("Seconds to converge at a checkpoint", "all", measureSeconds(func() {
		framework.WaitForOperators(all[0].TestNamespace, 1)
		for _, stack := range all {
			stack.waitForConvergence()
		}
	}))
}

// verifyFinalState checks a Stack once nothing disturbs it any more.
func (stack *soakStack) verifyFinalState(results *results, began time.Time) {
	stack.applyNextRelease("1", "0")
	results.add("Seconds to settle", stack.title, measureSeconds(func() { stack.WaitForStackReady(); stack.WaitForRestorable() }))
	stack.writer.ExpectNoLostCommits()
	stack.writer.Stop()
	commits, pause := stack.writer.GetStatsSince(began)
	results.add("Commits", stack.title, float64(commits))
	results.add("Commits inside a primary, around its partition", stack.title, float64(stack.localCommitCount))
	results.add("Longest pause in writes", stack.title, pause.Seconds())
	results.add("Percent of requests that failed", stack.title, 100*float64(stack.failureCount.Load())/float64(stack.requestCount.Load()))
	var runs, releases float64
	_, err := fmt.Sscan(stack.RunAsApp("SELECT count(*) || ' ' || count(DISTINCT release) FROM runs"), &runs, &releases)
	stack.Must(err)
	harness.ExpectEqual(stack, "runs of migrations", runs, releases)
	results.add("Migrations", stack.title, runs)
	framework.NewServiceEndpoint(stack.TestNamespace, "shop-server").WaitForResponse("1", "/sql", "SELECT 1")
	checksum := func() string {
		return stack.RunAsSuperuser(stack.GetLeader(), "SELECT count(*), md5(string_agg(id::text, '' ORDER BY id)) FROM commits")
	}
	before, timestamp := checksum(), stack.RunAsApp(`SELECT to_json(now()) #>> '{}'`)
	stack.RunAsSuperuser(stack.GetLeader(), "TRUNCATE commits")
	framework.RestoreStack(stack.TestNamespace, "last", `time: "`+timestamp+`"`)
	harness.ExpectEqual(stack, "after the last restore", checksum(), before)
}

// BenchmarkSoak mixes users' changes with faults. One fault is in force at a time, but it may be a double one.
func BenchmarkSoak(b *testing.B) {
	framework.RequireSandbox(b)
	results, random := newResults(b, fmt.Sprint("soak-", *soakSeed)), rand.New(rand.NewPCG(*soakSeed, 0))
	var all []*soakStack
	for i, database := range []func(*harness.TestNamespace) string{
		func(s *harness.TestNamespace) string {
			return "instances: 3, backup: {s3: " + framework.SetUpBucket(s, "soak") + "}"
		},
		func(*harness.TestNamespace) string { return "instances: 2" },
		func(s *harness.TestNamespace) string {
			return "backup: {storage: {size: 48Mi, storageClassName: " + framework.CreateSmallVolume(s, "node1") + "}}"
		},
	} {
		s := framework.NewSerialNamespace(b)
		s.Timeout = 10 * time.Minute // A pod that has crashed often waits five minutes.
		all = append(all, &soakStack{Database: framework.NewDatabase(s, "shop-database"), title: []string{"Three instances", "Two instances", "One instance"}[i], database: database(s), replicas: 2, instanceCount: 3 - i})
		all[len(all)-1].applyNextRelease("1", "0")
	}
	for _, stack := range all {
		stack.startClients()
	}
	began := time.Now()
	var repair func()
	var repairAt time.Time
	deadline, nextCheckpoint := began.Add(*soakTime), began.Add(checkpointInterval)
	for time.Now().Before(deadline) {
		if repair == nil && (time.Now().After(nextCheckpoint) || slices.ContainsFunc(all, (*soakStack).isWritePaused)) {
			pausedAt := time.Now()
			runCheckpoint(all, results)
			deadline, nextCheckpoint = deadline.Add(time.Since(pausedAt)), time.Now().Add(checkpointInterval)
		}
		stack, node, randomValue := all[random.IntN(len(all))], fmt.Sprint("node", 1+random.IntN(3)), random.IntN(1000)
		steps := listChangeSteps(stack, randomValue)
		if repair == nil {
			steps = append(steps, listFaultSteps(all, node, randomValue)...)
		}
		step, faultDuration := steps[random.IntN(len(steps))], time.Duration(20+random.IntN(50))*time.Second
		fmt.Printf("%5s %s, in %s or on %s\n", time.Since(began).Round(time.Second), step.name, stack.Namespace, node)
		if undo := step.run(); undo != nil {
			repair, repairAt = undo, time.Now().Add(faultDuration)
		}
		results.increment(step.name)
		time.Sleep(time.Duration(3+random.IntN(15)) * time.Second) // The pace is part of the load.
		if repair != nil && time.Now().After(repairAt) {
			repair()
			repair = nil
		}
	}
	if repair != nil {
		repair()
	}
	runCheckpoint(all, results)
	for _, stack := range all {
		stack.verifyFinalState(results, began)
	}
}
