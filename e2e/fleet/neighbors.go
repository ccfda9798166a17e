package main

import (
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brolly.dev/brolly/internal/digest"
)

// runCrowded compares the operators' memory before and after the cluster gains unrelated Secrets and pods.
func runCrowded() {
	const count, others = 10, 5000
	c := newBrollyContender(count)
	defer c.stop()
	c.measureRollout(count, firstImage)
	before, content := c.getPeakMemory(c.operators...), make([]byte, 100_000)
	runConcurrently(others, func(i int) error {
		// kubectl apply puts a copy of a Secret in its metadata.
		named := metav1.ObjectMeta{Namespace: getNamespaceName(0), Name: fmt.Sprint("other", i)}
		secret := &corev1.Secret{ObjectMeta: named, Data: map[string][]byte{"key": content}}
		secret.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: string(digest.Marshal(secret))}
		return errors.Join(c.Create(c.ctx, secret),
			c.Create(c.ctx, &corev1.Pod{ObjectMeta: named, Spec: corev1.PodSpec{NodeName: "node0", Containers: []corev1.Container{{Name: "other", Image: "other"}}}}))
	})
	c.waitForIdle()
	after := c.getPeakMemory(c.operators...)
	c.restartOperators()
	printTable([]any{"PEAK (MiB)", c.operators}, []any{"10 Stacks", before}, []any{"And 5,000 Secrets and pods", after}, []any{"After a restart among them", c.getPeakMemory(c.operators...)})
}

// runBroken times a fleet beside 50 other Stacks: healthy ones, and then ones that lack a Secret or whose databases hang.
func runBroken() {
	const others = 50
	rows := [][]any{{fmt.Sprint(*stackCount, " STACKS BESIDE 50"), "READY (s)", "CPU (s)"}}
	for _, failing := range []bool{false, true} {
		func() {
			c := newBrollyContender(*stackCount + others)
			defer c.stop()
			healthy := c.countReady
			runConcurrently(others, func(i int) error { return c.apply(*stackCount+i, "example.com/other") })
			c.waitForCount(time.Now(), "the others", others, healthy)
			c.countReady = func() int { return healthy() - others }
			if failing {
				runConcurrently(others, func(i int) error {
					stack := buildStack(*stackCount+i, "example.com/other")
					if i%2 == 0 {
						c.databaseStub.unresponsive.Store(stack.Name, true)
					} else {
						stack.Spec.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{Name: "absent"}}}
					}
					return c.controlPlane.apply(stack)
				})
				c.waitForCount(time.Now(), "the others to fail", others, func() int { return others - healthy() })
				c.countReady = healthy
			}
			measured := c.measureRollout(*stackCount, firstImage)
			rows = append(rows, []any{map[bool]string{false: "that are healthy", true: "that are broken"}[failing], measured.seconds, measured.cpu})
		}()
	}
	printTable(rows...)
}
