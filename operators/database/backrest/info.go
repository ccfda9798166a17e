package backrest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"time"

	"brolly.dev/brolly/operators/database/archive"
)

type stanzaInfo struct {
	Name    string
	Archive []struct{ ID string }
	DB      []struct{ Version string }
	Backup  []struct {
		Label, Type string
		Annotation  map[string]string
		Archive     struct{ Start, Stop string }
		Timestamp   struct{ Start, Stop int64 }
		Info        struct {
			Size       int64
			Repository struct{ Delta int64 }
		}
	}
	Repo []struct {
		Status struct {
			Code    int
			Message string
		}
	}
	Status struct {
		Lock struct {
			Backup struct {
				Size     int64
				Complete int64 `json:"size-cplt"`
			}
		}
	}
}

var (
	errPassphrase          = errors.New("it is encrypted with another passphrase, or with none")
	decryptionErrorPattern = regexp.MustCompile(`CryptoError|FormatError`)
)

func queryInfo(ctx context.Context, args ...string) ([]stanzaInfo, error) {
	output, err := runQuery(ctx, append([]string{"info", shortTimeoutFlag, "--output=json"}, args...)...)
	if err != nil {
		return nil, err
	}
	var stanzas []stanzaInfo
	// pgBackRest quotes the raw bytes of a file that it cannot decrypt, so the output is then not valid JSON.
	if err := json.Unmarshal(output, &stanzas); err != nil && bytes.Contains(output, []byte("backup.info")) {
		return nil, errPassphrase
	} else if err != nil {
		return nil, err
	}
	// The command succeeds even where it cannot read the repository.
	const codeUnreadable = 99
	for _, stanza := range stanzas {
		for _, repo := range stanza.Repo {
			if repo.Status.Code == codeUnreadable && decryptionErrorPattern.MatchString(repo.Status.Message) {
				return nil, errPassphrase
			} else if repo.Status.Code == codeUnreadable {
				return nil, errors.New(SummarizeError(repo.Status.Message))
			}
		}
	}
	return stanzas, nil
}

// GetBackupPercent returns the progress of a running backup, or 0 if it is unknown.
func GetBackupPercent(ctx context.Context, stanza string) int64 {
	stanzas, _ := queryInfo(ctx, "--stanza="+stanza)
	for _, found := range stanzas {
		return 100 * found.Status.Lock.Backup.Complete / max(found.Status.Lock.Backup.Size, 1)
	}
	return 0
}

func (i stanzaInfo) toStanza() archive.Stanza {
	stanza := archive.Stanza{Name: i.Name}
	stanza.Version, _ = strconv.Atoi(i.DB[0].Version) // pgBackRest wrote it.
	for _, found := range i.Backup {
		backup := archive.Backup{
			Label: found.Label, Full: found.Type == "full", Request: found.Annotation[RequestKey],
			Name:  found.Annotation[NameKey],
			Start: time.Unix(found.Timestamp.Start, 0).UTC(), Stop: time.Unix(found.Timestamp.Stop, 0).UTC(),
			Size: found.Info.Repository.Delta, DatabaseSize: found.Info.Size,
		}
		backup.First, _ = archive.ParseSegment(found.Archive.Start) // Without its WAL, a backup is in no window.
		backup.Last, _ = archive.ParseSegment(found.Archive.Stop)
		stanza.Backups = append(stanza.Backups, backup)
	}
	slices.SortFunc(stanza.Backups, func(a, b archive.Backup) int {
		return cmp.Or(a.Stop.Compare(b.Stop), a.Start.Compare(b.Start))
	})
	return stanza
}
