//go:build e2e

package bench

import (
	"fmt"
	"slices"
	"time"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
)

// soakStep is a change or a fault. Its run returns the function that undoes it, or nil.
type soakStep struct {
	name string
	run  func() (undo func())
}

func listChangeSteps(stack *soakStack, randomValue int) []soakStep {
	once := func(name string, do func()) soakStep { return soakStep{name, func() func() { do(); return nil }} }
	// An object that is missing or unreachable is skipped.
	attempt := func(args ...string) {
		_, _ = framework.TryCommand("kubectl", append([]string{"--request-timeout=20s", "-n", stack.Namespace}, args...)...)
	}
	children := []string{
		"deployment/shop-server", "service/shop-cart", "appservice/shop-cart", "statefulset/shop-database", "deployment/shop-database-backup",
		"service/shop-database-ro", "role/shop-database", "secret/shop-database", "networkpolicy/shop-database", "pod/shop-database-0",
	}
	return []soakStep{
		once("Good releases", func() { stack.applyNextRelease(fmt.Sprint(1+randomValue%3), "0") }),
		once("Bad releases", func() { stack.applyNextRelease([]string{"absent", "2"}[randomValue%2], "1") }),
		once("Scalings", func() { stack.replicas = 1 + randomValue%3; stack.apply() }),
		once("Backups", func() {
			_, _ = framework.TryCommand("kubectl-brolly", "-n", stack.Namespace, "backup", "shop", "--incremental", "--timeout=1ms")
		}),
		once("Password rotations", func() {
			attempt("annotate", "database", stack.ResourceName, "--overwrite", v1.RequestRotatePassword+"=now")
		}),
		once("Deleted children", func() { attempt("delete", "--wait=false", children[randomValue%len(children)]) }),
		once("Killed operators", func() {
			attempt("-n", framework.SystemNamespace, "delete", "pods", "--force", "-l", v1.LabelName+"="+v1.Operators[randomValue%len(v1.Operators)])
		}),
	}
}

// runInInstance ignores an instance that is not there, or cannot be reached.
func (stack *soakStack) runInInstance(instance, script string) {
	_, _ = framework.TryCommand("kubectl", "--request-timeout=10s", "-n", stack.Namespace, "exec", instance, "--", "bash", "-c", script)
}

// signalReceiver stops or resumes the WAL receiver of a standby, if it has one.
func (stack *soakStack) signalReceiver(instance, signal string) {
	stack.runInInstance(instance, `for p in /proc/[0-9]*; do case $(tr '\0' ' ' <$p/cmdline) in "postgres: "*walreceiver*) kill -`+signal+` ${p#/proc/};; esac; done`)
}

// listStandbys returns the instances that are not the primary, in the order that randomValue chooses.
func (stack *soakStack) listStandbys(primary string, randomValue int) (standbys []string) {
	for ordinal := range stack.instanceCount {
		if name := fmt.Sprint(stack.ResourceName, "-", (ordinal+randomValue)%stack.instanceCount); name != primary {
			standbys = append(standbys, name)
		}
	}
	return standbys
}

// injectDoubleFailure has a standby fall behind, and then crashes all that has the latest commits: the other standby, and then the primary.
func (stack *soakStack) injectDoubleFailure(randomValue int) (undo func()) {
	primary := stack.GetLeader()
	if primary == "" {
		return nil
	}
	standbys := stack.listStandbys(primary, randomValue)
	stalled, crashed := standbys[0], slices.Concat(standbys[1:], []string{primary})
	stack.signalReceiver(stalled, "STOP")
	// Later commits are behind more WAL than the stalled standby's socket holds.
	stack.runInInstance(primary, `timeout 5 psql app -c "SELECT count(pg_logical_emit_message(true, 'x', repeat('x', 1000000))) FROM generate_series(1, 20)"`)
	for _, instance := range crashed {
		time.Sleep(time.Duration(1+randomValue%4) * time.Second) // The interval is part of the fault: Patroni acts every two seconds.
		stack.runInInstance(instance, framework.CrashScript)
	}
	stack.signalReceiver(stalled, "CONT")
	return func() {
		for _, instance := range crashed {
			stack.KillContainer(instance)
		}
	}
}

func listFaultSteps(all []*soakStack, node string, randomValue int) []soakStep {
	replicated := all[randomValue/10%2]
	s, small := all[0].TestNamespace, all[len(all)-1]
	filler := func(script string) error {
		_, err := framework.TryCommand("kubectl", "-n", small.Namespace, "exec", "deployment/shop-database-backup", "--", "sh", "-c", script)
		return err
	}
	return []soakStep{
		{"Power cuts", func() func() { return framework.PowerOffNode(s, node) }},
		{"Partitions", func() func() {
			var collects []func()
			for _, stack := range all {
				collects = append(collects, stack.startLocalWrites(node))
			}
			heal := framework.PartitionNode(s, node)
			return func() {
				heal()
				for _, collect := range collects {
					collect()
				}
			}
		}},
		{"Stalled standbys", func() func() {
			standby := replicated.listStandbys(replicated.GetLeader(), randomValue)[0]
			replicated.signalReceiver(standby, "STOP")
			return func() { replicated.signalReceiver(standby, "CONT") }
		}},
		{"Double failures: a stalled standby, and crashes of the rest", func() func() { return replicated.injectDoubleFailure(randomValue) }},
		{"Double failures: power cuts of two nodes", func() func() {
			first := framework.PowerOffNode(s, node)
			time.Sleep(time.Duration(randomValue%25) * time.Second) // The second comes before, during or after a failover.
			second := framework.PowerOffNode(s, fmt.Sprint("node", 1+(int(node[len(node)-1]-'0')+randomValue%2)%3))
			return func() { first(); second() }
		}},
		{"API server restarts", func() func() { framework.InjectFault(s, "stop", "start", "apiserver")(); return nil }},
		{"Full repositories", func() func() {
			_ = filler("cat /dev/zero >/var/lib/pgbackrest/filler") // It ends when the disk is full.
			return func() {
				small.WaitUntil("room in the repository", func() error { return filler("rm -f /var/lib/pgbackrest/filler") })
			}
		}},
	}
}
