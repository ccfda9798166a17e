package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
)

// runLarge runs ten times the fleet, leaves it at rest, restarts the operators, and edits what they own.
func runLarge() {
	count := 10 * *stackCount
	var objects []leafObject
	var own rolloutCost
	var rows [][]any
	record := func(description string, values ...any) {
		rows = append(rows, append([]any{description}, values...))
		log.Print(rows[len(rows)-1])
	}
	func() {
		c := newBrollyContender(count)
		defer c.stop()
		own = c.measureRollout(count, firstImage)
		objects = extractTemplates(c.listObjects(client.InNamespace(getNamespaceName(0))))
		writes, cpu := c.countWrites(), c.getCPUSeconds(c.operators...)
		time.Sleep(*idleDuration)
		record("Writes at rest, in "+idleDuration.String(), c.countWritesSince(writes))
		record("Cores at rest", (c.getCPUSeconds(c.operators...)-cpu)/idleDuration.Seconds())
		record("Drift repair: median, p99, worst (s)", c.measureDriftRepair(count)...)
		record("Peak (MiB)", c.getPeakMemory(c.operators...))
		c.waitForIdle()
		writes = c.countWrites()
		record("Restart (s)", c.restartOperators())
		time.Sleep(*idleDuration / 5)
		record("Writes by a restart", c.countWritesSince(writes))
		record("Peak after it (MiB)", c.getPeakMemory(c.operators...))
		c.restartOperators()
		record("Drift repair just after a restart (s)", c.measureDriftRepair(count)...)
	}()
	c := newBaselineContender(count, objects)
	defer c.stop()
	baseline := c.measureRollout(count, firstImage)
	printTable(rows...)
	printTable([]any{fmt.Sprint(count, " STACKS"), "READY (s)", "WRITES EACH", "CPU (s)"}, []any{"Brolly", own.seconds, own.writes, own.cpu}, []any{"Floor", baseline.seconds, baseline.writes})
}

func (c *contender) restartOperators() float64 {
	for _, name := range c.operators {
		c.stopProcess(name, syscall.SIGTERM)
	}
	startTime := time.Now()
	c.startOperators()
	return time.Since(startTime).Seconds()
}

// measureDriftRepair edits 200 objects of all four operators, one after the other, and returns the median, the 99th
// percentile and the worst of the times until each is repaired.
func (c *contender) measureDriftRepair(count int) []any {
	var times []float64
	random := rand.New(rand.NewPCG(1, 1))
	for n := range 200 {
		i, suffix := random.IntN(count), []string{"-server", "-cart", "-database-ro", "-cart"}[n%4]
		object := client.Object(&corev1.Service{})
		if n%4 == 3 {
			object = &v1.AppService{}
		}
		object.SetNamespace(getNamespaceName(i))
		object.SetName(getStackName(i) + suffix)
		must(c.Patch(c.ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"`+v1.LabelPartOf+`": "drift"}}}`))))
		startTime := time.Now()
		must(wait.PollUntilContextTimeout(c.ctx, 20*time.Millisecond, 5*time.Minute, false, func(ctx context.Context) (bool, error) {
			err := c.Get(ctx, client.ObjectKeyFromObject(object), object)
			return object.GetLabels()[v1.LabelPartOf] != "drift", err
		}))
		times = append(times, time.Since(startTime).Seconds())
	}
	slices.Sort(times)
	return []any{times[100], times[197], times[199]}
}
