package controller

import (
	"cmp"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"brolly.dev/brolly/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 500) }

func TestUpgradesAreNeverHeldForLong(t *testing.T) {
	held := 0
	rapid.Check(t, func(t *rapid.T) {
		var condition metav1.Condition
		var latest time.Time
		now := time.Unix(1e9, 0)
		for range 60 {
			switch rapid.IntRange(0, 9).Draw(t, "event") {
			case 9:
				latest = time.Time{}
			case 6, 7, 8:
				latest = now
			}
			next, requeueAfter := computeUpgradeable(condition, latest, now)
			if next.LastTransitionTime = condition.LastTransitionTime; next.Status != condition.Status {
				next.LastTransitionTime = metav1.NewTime(now)
			}
			condition, now = next, now.Add(min(cmp.Or(requeueAfter, time.Hour), time.Duration(rapid.IntRange(1, 9).Draw(t, "minutes"))*time.Minute))
			if condition.Status == metav1.ConditionFalse {
				if held++; latest.IsZero() || now.Sub(condition.LastTransitionTime.Time) > maxHoldDuration {
					t.Fatalf("%+v at %s", condition, now)
				}
			}
		}
	})
	if held == 0 {
		t.Error("no upgrade was ever held")
	}
}
