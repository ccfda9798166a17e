package compose

import (
	"fmt"
	"reflect"

	v1 "brolly.dev/brolly/api/v1"
)

// Consumer is a set of the users of immediateFields.
type Consumer int

// The consumers.
const (
	// ForOperator selects every field: the operator builds objects from the current spec's values, never a revision's.
	ForOperator Consumer = 1 << iota
	// ForPlan selects the fields whose changes kubectl brolly plan lists.
	ForPlan
	// ForExport selects the fields whose current values kubectl brolly export keeps.
	ForExport
)

type immediateField struct {
	owner     reflect.Type
	field     reflect.StructField
	consumers Consumer
}

// immediateFields lists the fields of a Stack's spec that apply at once, outside a release. Every other field must
// change Application.Digest, which a test checks.
var immediateFields = []immediateField{
	newImmediateField[v1.StackSpec]("Paused", ForPlan|ForExport),
	newImmediateField[v1.StackSpec]("Stopped", ForExport), // plan shows it as the steps that stop the workloads.
	newImmediateField[v1.StackSpec]("Adopt", ForPlan|ForExport),
	newImmediateField[v1.StackSpec]("DeletionPolicy", ForPlan|ForExport),
	newImmediateField[v1.StackSpec]("Release", ForPlan|ForExport),
	newImmediateField[v1.StackSpec]("Database", ForPlan|ForExport), // Whether there is one is part of a release.
	newImmediateField[v1.StackSpec]("VolumeBackup", ForPlan|ForExport),
	newImmediateField[v1.StackSpec]("ImagePullSecrets", 0), // The Database's. For workloads it is a release.

	newImmediateField[v1.StackServer]("Replicas", ForPlan|ForExport),
	newImmediateField[v1.StackServer]("Autoscale", ForPlan|ForExport),
	newImmediateField[v1.StackServer]("Expose", ForPlan|ForExport),

	newImmediateField[v1.StackService]("Replicas", ForPlan|ForExport),
	newImmediateField[v1.StackService]("Autoscale", ForPlan|ForExport),
	newImmediateField[v1.StackService]("Suspend", ForPlan|ForExport),

	newImmediateField[v1.StackVolume]("Backup", ForPlan|ForExport),
	// A claim never shrinks, and a bound one keeps its class and its access mode.
	newImmediateField[v1.StackVolume]("Size", ForPlan),
	newImmediateField[v1.StackVolume]("StorageClassName", 0),
	newImmediateField[v1.StackVolume]("AccessMode", 0),

	// A user may change these while the Job runs.
	newImmediateField[v1.Task]("Timeout", 0),
	newImmediateField[v1.Task]("LockTimeout", 0),
}

func newImmediateField[Owner any](name string, consumers Consumer) immediateField {
	owner := reflect.TypeFor[Owner]()
	field, exists := owner.FieldByName(name)
	if !exists {
		panic(fmt.Sprintf("%s has no field %s", owner, name))
	}
	return immediateField{owner, field, consumers | ForOperator}
}

// CopyImmediate makes a shallow copy of Owner's own fields that apply at once, and that concern the consumer.
func CopyImmediate[Owner any](to, from *Owner, consumer Consumer) {
	destination, source := reflect.ValueOf(to).Elem(), reflect.ValueOf(from).Elem()
	for _, row := range immediateFields {
		if row.owner == source.Type() && row.consumers&consumer != 0 {
			destination.FieldByIndex(row.field.Index).Set(source.FieldByIndex(row.field.Index))
		}
	}
}

// SelectImmediate returns a spec that has only the fields that apply at once and that concern the consumer, and the
// names of the services and volumes. It shares memory with spec.
func SelectImmediate(spec *v1.StackSpec, consumer Consumer) *v1.StackSpec {
	selected := selectFields(spec, consumer)
	selected.Server = selectFields(spec.Server, consumer)
	selected.Migration = selectFields(spec.Migration, consumer)
	selected.Verify = selectFields(spec.Verify, consumer)
	selected.PostMigration = selectFields(spec.PostMigration, consumer)
	selected.Services = make([]v1.StackService, len(spec.Services))
	for i := range spec.Services {
		selected.Services[i].Name = spec.Services[i].Name
		CopyImmediate(&selected.Services[i], &spec.Services[i], consumer)
	}
	selected.Volumes = make([]v1.StackVolume, len(spec.Volumes))
	for i := range spec.Volumes {
		selected.Volumes[i].Name = spec.Volumes[i].Name
		CopyImmediate(&selected.Volumes[i], &spec.Volumes[i], consumer)
	}
	return selected
}

func selectFields[Owner any](from *Owner, consumer Consumer) *Owner {
	if from == nil {
		return nil
	}
	selected := new(Owner)
	CopyImmediate(selected, from, consumer)
	return selected
}
