package revision

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"brolly.dev/brolly/stack/release"
)

// NextInput is what a new revision is built from.
type NextInput struct {
	StackName string
	Record    release.Record
	// Replace says that it takes the place of the latest revision.
	Replace bool
	// Source is the earlier revision whose content it has. If that is nil, Data is the result of Encode.
	Source *Revision
	Data   runtime.RawExtension
	// LivePods maps the name of each component that exists to the digest of its pods.
	LivePods map[string]string
}

// AppendNext returns the list with a revision that is yet to be created, as its latest.
func (l List) AppendNext(input NextInput) (List, error) {
	number, record := int64(1), input.Record
	if latest := l.Latest(); latest != nil {
		number = latest.Number() + 1
	}
	if input.Replace {
		number, l = number-1, l[:len(l)-1]
	}
	if input.Source != nil {
		source, err := input.Source.ReadRecord()
		if err != nil {
			return nil, err
		}
		input.Data, record.Images, record.Versions = input.Source.Object.Data, source.Images, source.Versions
	}
	next := Build(input.StackName, number, input.Data, record)
	app, err := next.Compose()
	if err != nil {
		return nil, err
	}
	if previous := l.FindLastSuccessful(); previous != nil && app.IsResolved() {
		if err := inherit(&record, next, previous, input.LivePods); err != nil {
			return nil, err
		}
	}
	return NewList(append(slices.Clip(l), Build(input.StackName, number, input.Data, record))), nil
}

// inherit adds to the record of next what keeps it from restarting the components that it does not change.
func inherit(record *release.Record, next, previous *Revision, livePods map[string]string) error {
	content, err := next.decodeOnce()
	if err != nil {
		return err
	}
	previousContent, err := previous.decodeOnce()
	if err != nil {
		return err
	}
	previousRecord, err := previous.ReadRecord()
	if err != nil {
		return err
	}
	toResolve := listImagesToResolve(content.declared, *record)
	if record.From == 0 {
		record.Images = map[string]string{}
		for _, reader := range content.declared.ListReaders() {
			for _, image := range reader.ListImages() {
				if known, isKnown := previousRecord.Images[image.Reference]; isKnown && !toResolve.Has(image.Reference) {
					record.Images[image.Reference] = known
				}
			}
		}
	}
	// To give digests and copies to the pods that 0.1.0 or 0.2.0 started would restart them. They get both with their
	// first real change. One that next changes stays listed, so that a failure before that change restarts nothing.
	record.Unresolved = map[string]string{}
	for name, live := range livePods {
		component := content.declared.Component(name)
		isKept := component != nil && live == ComputePodsDigest(component.Pods) && !runsAny(component.Pods, toResolve)
		if config := previousContent.config; config != nil {
			hasSameConfig := component == nil || maps.Equal(config.CopyIDs[name], content.config.CopyIDs[name])
			isKept = previousRecord.Unresolved[name] == live && hasSameConfig
		}
		if isKept {
			record.Unresolved[name] = live
		}
	}
	return nil
}
