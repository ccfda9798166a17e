package volumebackup

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
)

// Each claim is either in use or replaced, through any restores, undos, repeated writes and restarts.
func TestSwitchesAccountForEveryClaim(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stack, now := &v1.Stack{Name: "shop", UID: "stack"}, time.Unix(1e9, 0)
		state, _ := Decode(stack, &corev1.ConfigMap{}, nil)
		uids, expected := map[string]types.UID{}, map[string]string{}
		for _, volume := range []string{"a", "b"} {
			uids["shop-"+volume], expected[volume] = types.UID("shop-"+volume), "shop-"+volume
			state.ObserveClaim(volume, &corev1.PersistentVolumeClaim{UID: uids["shop-"+volume]}, now)
		}
		for i := range rapid.IntRange(1, 12).Draw(t, "count") {
			name := fmt.Sprint("restore-", i)
			var moves []Move
			for _, old := range state.ListReplacedBy(fmt.Sprint("restore-", rapid.IntRange(-4, i).Draw(t, "undo"))) {
				moves = append(moves, old.Move)
			}
			if moves == nil {
				for _, volume := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b"}), 1, 2, rapid.ID).Draw(t, "volumes") {
					claim := fmt.Sprint("shop-", volume, "-", i)
					uids[claim] = types.UID(claim)
					moves = append(moves, Move{Volume: volume, DeclaredClaim: "shop-" + volume, Claim: claim, UID: uids[claim]})
				}
			}
			restore := &v1.StackRestore{Name: name, UID: types.UID(name), Annotations: map[string]string{SwitchAnnotation: string(digest.Marshal(Switch{Moves: moves}))}}
			for range rapid.IntRange(1, 2).Draw(t, "attempts") {
				now = now.Add(time.Second)
				state.ApplySwitch(restore, 1, uids, now)
				if object := state.Encode(stack.Name); object != nil {
					object.ResourceVersion = "1"
					state, _ = Decode(stack, object, nil)
				}
			}
			for _, move := range moves {
				expected[move.Volume] = move.Claim
			}
			if count := len(state.ListReplacedBy(name)); count != len(moves) {
				t.Fatalf("%s has moved %d volumes, and its undo would move %d", name, len(moves), count)
			}
			for volume, claim := range expected {
				if actual := state.GetClaimName("shop-" + volume); actual != claim {
					t.Fatalf("volume %s: expected claim %s, actual %s", volume, claim, actual)
				}
			}
			for claim, uid := range uids {
				if isInUse := state.IsInUse(&corev1.PersistentVolumeClaim{UID: uid}); isInUse == (state.FindReplaced(uid) != nil) {
					t.Fatalf("claim %s is both in use and replaced, or neither: %t", claim, isInUse)
				}
			}
		}
	})
}

func TestALostStateIsRebuiltFromTheClaims(t *testing.T) {
	newClaim := func(name string, labels map[string]string) *corev1.PersistentVolumeClaim {
		return &corev1.PersistentVolumeClaim{Name: name, Labels: labels, Annotations: map[string]string{DeclaredAnnotation: "shop-a"}}
	}
	state, err := Decode(&v1.Stack{}, &corev1.ConfigMap{}, []*corev1.PersistentVolumeClaim{
		newClaim("current", nil), newClaim("old", map[string]string{v1.LabelReplaced: "true"}), newClaim("unused", map[string]string{PendingLabel: "x"}),
	})
	if err != nil || state.GetClaimName("shop-a") != "current" || state.Encode("shop") == nil {
		t.Errorf("the state is %+v: %v", state, err)
	}
}

func TestNamesAreValidAndDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stack := &v1.Stack{Name: rapid.StringMatching(`[a-z]([a-z0-9-]{0,38}[a-z0-9])?`).Draw(t, "stack")}
		builder := Builder{Stack: stack, Image: "i"}
		var names []string
		for _, name := range rapid.SliceOfNDistinct(rapid.StringMatching(`(a{40})?[a-z0-9]([a-z0-9-]{0,14}[a-z0-9])?`), 2, 4, rapid.ID).Draw(t, "volumes") {
			volume := Volume{Name: name, Stack: stack.Name}
			schedule, err := builder.BuildSchedule(volume, Record{}.Epoch)
			if err != nil {
				t.Fatal(err)
			}
			for _, cronJob := range []string{schedule.Name, GetVerificationName(volume)} {
				if len(cronJob) > 52 || validation.IsDNS1123Label(cronJob) != nil || slices.Contains(names, cronJob) {
					t.Fatalf("the CronJob's name %s is invalid, or one of %v", cronJob, names)
				}
				names = append(names, cronJob)
			}
			if pod := FormatPodName(stack.Name, "snapshot", name); validation.IsDNS1123Label(pod) != nil {
				t.Fatalf("the pod's name %s is no host name", pod)
			}
		}
	})
}
