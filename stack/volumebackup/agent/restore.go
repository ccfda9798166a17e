package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"golang.org/x/sync/errgroup"

	"brolly.dev/brolly/internal/filesystem"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

// restore takes no lock, so it works with a full repository and with keys that can only read. An expiry at the same time
// can make it fail, but not restore wrong content, as restic checks each blob's hash.
func (r *repository) restore(ctx context.Context, task agentapi.Restore) (snapshots.Plan, error) {
	list, err := r.listSnapshots(ctx)
	if errors.Is(err, errNoRepository) {
		return list.Plan(task.Target, time.Now()), nil
	} else if err != nil {
		return snapshots.Plan{}, err
	}
	if task.Live != nil && list.NeedsSnapshot(task.Target, *task.Live) {
		var taken *snapshots.Snapshot
		if taken, list, err = r.takeSnapshot(ctx, list, agentapi.Backup{Epoch: *task.Live}); taken == nil {
			return snapshots.Plan{}, fmt.Errorf("the files since the last snapshot cannot be saved: %w", describeBackupError(err))
		}
	}
	plan := list.Plan(task.Target, time.Now())
	if plan.IsEmpty() {
		return plan, nil
	}
	err = r.executePlan(ctx, plan, task.Target.Time)
	if isDiskFull(err) {
		err = fmt.Errorf("the files, of %d MB, do not fit on the new claim: raise the volume's size", cmp.Or(plan.Next, plan.Base).TotalBytes>>20)
	}
	return plan, err
}

func (r *repository) executePlan(ctx context.Context, plan snapshots.Plan, timestamp time.Time) error {
	if err := emptyDirectory(r.dirs.target); err != nil { // An earlier pod may have been stopped.
		return err
	}
	if plan.Next == nil {
		timestamp = time.Time{}
	}
	tree, err := r.restoreSnapshot(ctx, cmp.Or(plan.Next, plan.Base), timestamp)
	if err == nil && len(tree.changed) > 0 {
		err = r.revertChanges(ctx, tree.changed, plan.Base, timestamp)
	}
	if err != nil {
		return err
	}
	// restic leaves the target directory's own metadata as it is. Where the provisioner owns that, it was the same before.
	if err := tree.root.applyTo(r.dirs.target); err != nil {
		log.Printf("the volume's root directory keeps its owner and its mode: %v", err)
	}
	return filesystem.Sync(r.dirs.target)
}

// restoreSnapshot restores a whole snapshot, and concurrently reads its tree. timestamp is as in readTree.
func (r *repository) restoreSnapshot(ctx context.Context, snapshot *snapshots.Snapshot, timestamp time.Time) (tree treeSummary, err error) {
	log.Printf("restoring snapshot %.8s, of %s", snapshot.ID, snapshot.End.Format(time.RFC3339))
	var work errgroup.Group
	work.Go(func() (err error) { tree, err = r.readTree(ctx, snapshot, timestamp); return err })
	work.Go(func() error { return r.runRestore(ctx, snapshot) })
	if err := work.Wait(); err != nil {
		return tree, err
	}
	return tree, r.separateFalseLinks(ctx, snapshot, tree.reusedInodes)
}

func (r *repository) runRestore(ctx context.Context, snapshot *snapshots.Snapshot, flags ...string) error {
	return r.run(ctx, nil, nil, append([]string{
		"restore", snapshot.ID + ":" + r.dirs.volume, "--target=" + r.dirs.target, "--no-lock", "--sparse",
		// The others, such as an SELinux label, belong to the node.
		"--include-xattr=user.*", "--include-xattr=system.posix_acl_*",
	}, flags...)...)
}

func (r *repository) verify(ctx context.Context) error {
	list, err := r.listSnapshots(ctx)
	if err != nil {
		return err
	}
	if len(list) == 0 {
		return errors.New("the repository has no snapshot")
	}
	return r.runRestore(ctx, list.Last(), "--verify")
}
