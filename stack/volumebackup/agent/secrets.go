package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"brolly.dev/brolly/internal/generated"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
	"brolly.dev/brolly/stack/volumebackup/snapshots"
)

// secretsFile is the one file in a snapshot of generated secrets. It holds a generated.Values.
const secretsFile = "secrets.json"

// mergeSecrets stores the mounted secrets, and writes the sealed result to output.
func (r *repository) mergeSecrets(ctx context.Context, task agentapi.Secrets, output io.Writer) error {
	list, err := r.listSnapshots(ctx)
	if errors.Is(err, errNoRepository) {
		err = r.initialize(ctx)
	}
	var stored generated.Values
	if last := list.Last(); last != nil {
		var content bytes.Buffer
		if err = r.run(ctx, nil, &content, "dump", "--no-lock", last.ID, secretsFile); err == nil {
			err = json.Unmarshal(content.Bytes(), &stored)
		}
	}
	mounted, readErr := readMountedSecret(r.dirs.secrets)
	if err := errors.Join(err, readErr); err != nil {
		return err
	}
	merge := generated.PlanMerge(mounted, stored, task.IncludesValues)
	// The next pod stores, as this could delete the only copy of a value that has not reached the Secret yet.
	if merge.Stored != nil && len(merge.Recovered) == 0 {
		if err := r.storeSecrets(ctx, merge.Stored, task); err != nil {
			return err
		}
	}
	sealed, err := agentapi.SealMerge(task.PublicKey, generated.Merge{Recovered: merge.Recovered, Status: merge.Status})
	if err == nil {
		_, err = fmt.Fprintln(output, sealed)
	}
	return err
}

func (r *repository) storeSecrets(ctx context.Context, values generated.Values, task agentapi.Secrets) error {
	content, err := json.Marshal(values)
	if err != nil {
		return err
	}
	tags := snapshots.List{}.BuildTags(snapshots.Epoch{Lineage: task.Lineage, Since: time.Now()})
	_, err = r.runLocked(ctx, content, "backup", "--host=brolly", "--stdin", "--stdin-filename="+secretsFile, "--tag="+strings.Join(tags, ","))
	if err == nil && !task.IncludesValues { // An earlier snapshot may have them.
		_, err = r.runLocked(ctx, nil, "forget", "--keep-last=1", "--prune", "--max-unused=0")
	}
	return err
}

func readMountedSecret(dir string) (generated.Values, error) {
	values := generated.Values{}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if err == nil && !strings.HasPrefix(entry.Name(), "..") { // Those are the kubelet's own.
			values[entry.Name()], err = os.ReadFile(path.Join(dir, entry.Name()))
		}
	}
	return values, err
}
