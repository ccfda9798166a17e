package rollout

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"brolly.dev/brolly/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 5000) }

func TestNoStepEndangersData(t *testing.T) {
	actionCounts := map[Action]int{}
	rapid.Check(t, func(t *rapid.T) {
		instances := make([]Instance, rapid.IntRange(1, 5).Draw(t, "count"))
		desiredCount := rapid.IntRange(1, len(instances)).Draw(t, "desiredCount")
		primary := rapid.IntRange(-1, len(instances)-1).Draw(t, "primary")
		drawFlag := func(name string) bool { return rapid.IntRange(0, 3).Draw(t, name) == 3 }
		for i := range instances {
			instance := Instance{
				Name: fmt.Sprint(i), State: "running", Primary: i == primary, Outdated: drawFlag("outdated"),
				Pending: drawFlag("pending"), Loaded: true, Protected: drawFlag("protected"),
			}
			instance.Up, instance.Terminating = instance.Primary || !drawFlag("down"), drawFlag("terminating")
			if instance.Up && !instance.Primary && primary >= 0 {
				instance.Synchronous = !drawFlag("asynchronous")
				instance.Streaming = !drawFlag("stuck")
				if !instance.Streaming {
					instance.StuckFor, instance.Cloning, instance.SlotLost = time.Hour, drawFlag("cloning"), drawFlag("lost")
				}
			}
			instances[i] = instance
		}
		step := ChooseStep(instances, desiredCount)
		actionCounts[step.Action]++
		target := instances[step.Index]
		allHealthy := !slices.ContainsFunc(instances, func(instance Instance) bool { return !instance.isHealthy() })
		cloning := slices.ContainsFunc(instances, func(instance Instance) bool { return instance.Cloning })
		switch {
		case step.Action == Rebuild && (primary < 0 || target.isHealthy() || target.Primary || target.Protected || cloning):
			t.Fatal("it discards data that may be the only copy")
		case step.Action == Switchover &&
			(!target.Streaming || !target.Synchronous || target.Terminating || step.Index >= desiredCount):
			t.Fatal("it switches to an instance that cannot lead")
		case (step.Action == Replace || step.Action == Restart || step.Action == StepDown) && target.isHealthy() &&
			!allHealthy:
			t.Fatal("it takes a healthy instance down while another is unhealthy")
		case (step.Action == Replace || step.Action == Restart) && target.Primary && len(instances) > 1:
			t.Fatal("it restarts the primary, and could switch over")
		case CanRemoveSurplus(instances, desiredCount) && (primary < 0 || primary >= desiredCount):
			t.Fatal("scaling down would drop the primary")
		case step.IsReady() && (!allHealthy || len(instances) != desiredCount):
			t.Fatal("it is Ready, and is not in the desired state")
		}
	})
	if len(actionCounts) != 6 {
		t.Errorf("not every action was reached: %v", actionCounts)
	}
}

func TestUpdateTakesReplicasFirstAndOneSwitchover(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		instances := make([]Instance, rapid.IntRange(2, 9).Draw(t, "count"))
		first := rapid.IntRange(0, len(instances)-1).Draw(t, "primary")
		outdated := rapid.Bool().Draw(t, "outdated")
		for i := range instances {
			instances[i] = Instance{
				Up: true, Primary: i == first, Streaming: i != first, Synchronous: true, Loaded: true,
				Outdated: outdated, Pending: !outdated,
			}
		}
		var steps []Step
		for len(steps) < 20 {
			step := ChooseStep(instances, len(instances))
			if step.IsReady() {
				break
			}
			steps = append(steps, step)
			if step.Action != StepDown {
				instances[step.Index].Outdated, instances[step.Index].Pending = false, false
				continue
			}
			winner := (step.Index + rapid.IntRange(1, len(instances)-1).Draw(t, "winner")) % len(instances)
			for i := range instances {
				instances[i].Primary, instances[i].Streaming = i == winner, i != winner
			}
		}
		if count := len(instances); len(steps) != count+1 || steps[count-1].Action != StepDown ||
			steps[count].Index != first {
			t.Fatalf("steps: %+v", steps)
		}
	})
}

func TestGetNextSize(t *testing.T) {
	for _, test := range [][3]string{{"10Gi", "1Ti", "15Gi"}, {"10Gi", "12Gi", "12Gi"}, {"10Gi", "5Gi", "10Gi"},
		{"1G", "1Ti", "1431Mi"}} {
		if actual := GetNextSize(resource.MustParse(test[0]), resource.MustParse(test[1])); actual.String() != test[2] {
			t.Errorf("%v: got %s", test, &actual)
		}
	}
}
