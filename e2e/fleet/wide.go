package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/install"
	"brolly.dev/brolly/internal/status"
)

// runWide times one Stack of few services and of ten times as many. Each figure is the median of three.
func runWide() {
	c := newBrollyContender(stacksPerNamespace)
	defer c.stop()
	c.countReady()
	rows := [][]any{{"SERVICES", "AS A", "READY (s)", "RELEASE (s)", "DELETION (s)", "CHECK (ms)", "STATUS (ms)", "HISTORY (ms)", "PLAN (ms)"}}
	for _, shape := range []string{"chain", "fan"} {
		for _, size := range []int{6, 64} {
			runs, row := [][]float64{c.measureLifecycle(shape, size), c.measureLifecycle(shape, size), c.measureLifecycle(shape, size)}, []any{size, shape}
			for i := range runs[0] {
				row = append(row, slices.Sorted(slices.Values([]float64{runs[0][i], runs[1][i], runs[2][i]}))[1])
			}
			log.Print(row)
			rows = append(rows, row)
		}
	}
	printTable(rows...)
}

// buildShapedStack returns a Stack whose services each need the one before, or all need the first.
func buildShapedStack(shape string, size int, image string) *v1.Stack {
	stack := buildStack(0, image)
	part := stack.Spec.Server.Part
	stack.Spec = v1.StackSpec{}
	for i := range size {
		stack.Spec.Services = append(stack.Spec.Services, v1.StackService{Name: fmt.Sprint("s", i), Part: part})
		if shape == "chain" || i == 0 {
			part.Needs = []string{fmt.Sprint("s", i)}
		}
	}
	return stack
}

// measureLifecycle takes a Stack from its creation to its deletion, and returns a row of runWide's table.
func (c *contender) measureLifecycle(shape string, size int) (times []float64) {
	stack := &v1.Stack{}
	for _, image := range []string{firstImage, secondImage} {
		stack = buildShapedStack(shape, size, image)
		startTime := time.Now()
		must(c.controlPlane.apply(stack))
		times = append(times, c.waitForCount(startTime, "the Stack", 1, func() int {
			seen := &v1.Stack{}
			if c.cache.Get(c.ctx, client.ObjectKeyFromObject(stack), seen) == nil && seen.Generation == stack.Generation && status.FromConditions(seen).IsReady() {
				return 1
			}
			return 0
		}))
	}
	const file = outputDirectory + "/stack.json"
	must(os.WriteFile(file, digest.Marshal(install.Fields(buildShapedStack(shape, size, firstImage))), 0o600))
	var commands []float64
	for _, args := range [][]string{{"check", "-f", file}, {"status", stack.Name}, {"history", stack.Name}, {"plan", "-f", file}} {
		command := exec.Command(outputDirectory+"/kubectl-brolly", append(args, c.writeKubeconfig("admin", ""), "--namespace="+stack.Namespace)...)
		command.Stderr = os.Stderr
		startTime := time.Now()
		must(command.Run())
		commands = append(commands, 1000*time.Since(startTime).Seconds())
	}
	startTime := time.Now()
	must(c.Delete(c.ctx, stack))
	times = append(times, c.waitForCount(startTime, "its deletion", 1, func() int {
		if apierrors.IsNotFound(c.cache.Get(c.ctx, client.ObjectKeyFromObject(stack), &v1.Stack{})) {
			return 1
		}
		return 0
	}))
	c.waitForIdle()
	return append(times, commands...)
}
