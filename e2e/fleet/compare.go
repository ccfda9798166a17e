package main

import (
	"fmt"
	"log"
	"os"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"brolly.dev/brolly/internal/digest"
)

// workloadsPerStack is how many Deployments and StatefulSets a stack has.
const workloadsPerStack = 6

// rolloutCost is the cost of rolling out an image to a fleet. Writes and CPU are counted until the cluster is idle.
type rolloutCost struct{ seconds, writes, cpu float64 }

func (c *contender) measureRollout(count int, image string) rolloutCost {
	c.countReady()
	c.countRolledOut(count, image) // Both start their watches.
	c.waitForIdle()
	writes, cpu, startTime := c.countWrites(), c.getCPUSeconds(c.operators...), time.Now()
	runConcurrently(count, func(i int) error { return c.apply(i, image) })
	seconds := c.waitForCount(startTime, c.name, (workloadsPerStack+1)*count, func() int { return c.countRolledOut(count, image) + c.countReady() })
	c.waitForIdle()
	result := rolloutCost{seconds, c.countWritesSince(writes) / float64(count), c.getCPUSeconds(c.operators...) - cpu}
	log.Printf("%s, %d stacks, %s: %+v, %v MiB", c.name, count, image, result, c.getPeakMemory(c.operators...))
	return result
}

// result holds one contender's measurements.
type result struct {
	name            string
	create, release rolloutCost
	peaks           []int
	objects         []unstructured.Unstructured
}

func (c *contender) runComparison() result {
	defer c.stop()
	r := result{name: c.name, create: c.measureRollout(*stackCount, firstImage), objects: c.listObjects()}
	r.release, r.peaks = c.measureRollout(*stackCount, secondImage), c.getPeakMemory(c.operators...)
	return r
}

func runBrollyOnly() { newBrollyContender(*stackCount).runComparison() }

// runCompare runs Brolly first. The others are given the objects that it made, and must end with the same.
func runCompare() {
	own := newBrollyContender(*stackCount).runComparison()
	objects, expected := extractTemplates(own.objects), buildInventory(own.objects)
	results := []result{own}
	for _, start := range []func() *contender{
		func() *contender { return newBaselineContender(*stackCount, objects) },
		func() *contender { return newKroContender("kro, one graph", *stackCount, objects, buildOneGraph) },
		func() *contender { return newKroContender("kro, two levels", *stackCount, objects, buildTwoLevels) },
	} {
		r := start().runComparison()
		if diff := gocmp.Diff(expected, buildInventory(r.objects)); diff != "" || len(expected) != len(objects)**stackCount {
			must(fmt.Errorf("%s has other objects than Brolly's %d:\n%.4000s", r.name, len(expected), diff))
		}
		results = append(results, r)
	}
	rows := [][]any{{fmt.Sprintf("%d STACKS OF %d OBJECTS", *stackCount, len(objects)), "READY (s)", "WRITES EACH", "ABOVE THE FLOOR", "CPU (s)", "RELEASE (s)", "PEAK (MiB)"}}
	for _, r := range results {
		rows = append(rows, []any{r.name, r.create.seconds, r.create.writes, r.create.writes - results[1].create.writes, r.create.cpu, r.release.seconds, r.peaks})
	}
	printTable(rows...)
	must(os.WriteFile("dist/bench-fleet.json", digest.Marshal(map[string]float64{
		"brolly": own.create.seconds, "floor": results[1].create.seconds, "kroOneGraph": results[2].create.seconds, "kroTwoLevel": results[3].create.seconds,
	}), 0o600))
}
