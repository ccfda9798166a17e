// Package revision reads and builds a Stack's stored revisions. It has no client. Users' clusters and backup
// repositories hold these formats, so they may be extended but never changed.
package revision

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/release"
)

const (
	recordAnnotation = "brolly.dev/release"
	phaseLabel       = "brolly.dev/phase"
)

// maxDataSize leaves room for a revision in the ConfigMap in which a database keeps the state of a restore.
const maxDataSize = 900 << 10

// Revision is a ControllerRevision. Its data is a storedData, and an annotation holds its record.
type Revision struct {
	Object *appsv1.ControllerRevision

	// decodeOnce memoizes the content of the data, which is immutable.
	decodeOnce func() (content, error)
	// latest is the last revision of its List, or nil. composed memoizes Compose.
	latest   *Revision
	composed *compose.Application
}

// storedData is a Stack that has only a spec. Revisions of 0.1.0 and 0.2.0 lack Resolved.
type storedData struct {
	v1.Stack `json:",inline"`

	Resolved *Config `json:"resolved,omitempty"`
}

type content struct {
	declared *compose.Application
	config   *Config
}

// FormatName returns the name of a Stack's ControllerRevision.
func FormatName(stackName string, number int64) string {
	return fmt.Sprintf("%s-revision-%d", stackName, number)
}

// New wraps a ControllerRevision. stackName is the Stack that runs it, which for a clone is not the one that stored it.
func New(stackName string, object *appsv1.ControllerRevision) *Revision {
	r := &Revision{Object: object}
	r.decodeOnce = sync.OnceValues(func() (content, error) {
		var stored storedData
		if err := json.Unmarshal(object.Data.Raw, &stored); err != nil {
			return content{}, r.newUnreadableError(err)
		}
		if stored.Resolved != nil && stored.Resolved.Version != configVersion {
			return content{}, r.newUnreadableError(fmt.Errorf("resolved.version is %d: upgrade Brolly", stored.Resolved.Version))
		}
		app, err := compose.Compose(stackName, &stored.Spec)
		if err != nil {
			return content{}, r.newUnreadableError(err)
		}
		return content{app, stored.Resolved}, nil
	})
	return r
}

// Decode returns the revision that a backup repository has returned, or nil if stored is nil or is not valid JSON.
func Decode(stackName string, stored *runtime.RawExtension) *Revision {
	object := &appsv1.ControllerRevision{}
	if stored == nil || json.Unmarshal(stored.Raw, object) != nil {
		return nil
	}
	return New(stackName, object)
}

// Build returns a revision that is yet to be created. data is the result of Encode, or another revision's.
func Build(stackName string, number int64, data runtime.RawExtension, record release.Record) *Revision {
	r := New(stackName, &appsv1.ControllerRevision{Name: FormatName(stackName, number), Revision: number, Data: data})
	r.SetRecord(record)
	return r
}

// Encode returns the data of a revision that runs a spec. config has its values.
func Encode(spec *v1.StackSpec, config *Config) (runtime.RawExtension, error) {
	stored := storedData{v1.Stack{APIVersion: v1.GroupVersion.String(), Kind: "Stack", Spec: *spec}, config}
	// A map has its keys sorted. The API server sorts them for a strategic merge patch, such as the garbage
	// collector's, and would then reject that patch as a change to immutable data.
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&stored)
	if err != nil {
		return runtime.RawExtension{}, err
	}
	data := digest.Marshal(fields)
	if len(data) <= maxDataSize || len(config.CopyIDs) == 0 {
		return runtime.RawExtension{Raw: data}, nil
	}
	return Encode(spec, &Config{Version: configVersion, Error: fmt.Sprintf(
		"with compressed copies of the ConfigMaps %s, the revision has %d KiB, and the limit is %d KiB: "+
			"annotate the largest with %s=true, so that it is not copied",
		strings.Join(config.ListConfigMaps(), ", "), len(data)>>10, maxDataSize>>10, v1.AnnotationReload)})
}

// Number returns the revision's number.
func (r *Revision) Number() int64 { return r.Object.Revision }

// Compose returns the application that the revision runs. Callers share it, and must not mutate it.
func (r *Revision) Compose() (*compose.Application, error) {
	content, err := r.decodeOnce()
	if err != nil || content.config == nil || r.composed != nil {
		return cmp.Or(r.composed, content.declared), err
	}
	record, err := r.ReadRecord()
	if err != nil {
		return nil, err
	}
	// Once a component has left the pods of 0.2.0, a rollback gives it this revision's copies, and not the originals.
	latestRecord, err := cmp.Or(r.latest, r).ReadRecord()
	if err != nil {
		return nil, err
	}
	if record.ForcePull {
		forced := listImagesToResolve(content.declared, record)
		for _, component := range content.declared.Components {
			if runsAny(component.Pods, forced) {
				delete(latestRecord.Unresolved, component.Name)
			}
		}
	}
	r.composed = content.declared.Resolve(compose.Resolution{
		CopyIDs: content.config.CopyIDs, CopyKeys: content.config.CopyKeys,
		ImageDigests: record.Images, Unresolved: latestRecord.Unresolved,
	})
	return r.composed, nil
}

// ReadConfig returns the section resolved, which is nil for a revision of 0.1.0 or 0.2.0.
func (r *Revision) ReadConfig() (*Config, error) {
	content, err := r.decodeOnce()
	return content.config, err
}

// ReadRecord returns the state of the revision's release.
func (r *Revision) ReadRecord() (release.Record, error) {
	var record release.Record
	if err := json.Unmarshal([]byte(r.Object.Annotations[recordAnnotation]), &record); err != nil {
		return record, r.newUnreadableError(err)
	}
	return record, nil
}

// Read returns the results of both ReadRecord and Compose.
func (r *Revision) Read() (release.Record, *compose.Application, error) {
	record, err := r.ReadRecord()
	if err != nil {
		return record, nil, err
	}
	app, err := r.Compose()
	return record, app, err
}

// ReadTaskLog returns the migrations that the data had seen for as long as a repository's copy of the revision applied.
func (r *Revision) ReadTaskLog() (release.TaskLog, error) {
	record, err := r.ReadRecord()
	stored, isOverridden := r.Object.Annotations[v1.AnnotationTasks]
	if err != nil || !isOverridden {
		return record.TaskLog, err
	}
	var taskLog release.TaskLog
	if err := json.Unmarshal([]byte(stored), &taskLog); err != nil {
		return taskLog, r.newUnreadableError(err)
	}
	return taskLog, nil
}

// SetRecord replaces the record in Object.
func (r *Revision) SetRecord(record release.Record) {
	r.composed = nil
	metav1.SetMetaDataAnnotation(&r.Object.ObjectMeta, recordAnnotation, string(digest.Marshal(record)))
	metav1.SetMetaDataLabel(&r.Object.ObjectMeta, phaseLabel, string(record.Phase))
}

// HasSucceeded reports whether the record is readable and its phase is Succeeded.
func (r *Revision) HasSucceeded() bool {
	record, err := r.ReadRecord()
	return err == nil && record.Phase == release.Succeeded
}

func (r *Revision) newUnreadableError(err error) error {
	return status.Stalled("RevisionUnreadable", "cannot read ControllerRevision %s: %v", r.Object.Name, err).Err()
}
