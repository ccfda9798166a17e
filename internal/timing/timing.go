// Package timing checks schedules.
package timing

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // The operators' images have no zone files.

	"github.com/robfig/cron/v3"

	v1 "brolly.dev/brolly/api/v1"
)

// Check validates a schedule with the parser that Kubernetes uses.
func Check(timing v1.Timing) error {
	if timing.Schedule == "" {
		return nil
	}
	if strings.Contains(timing.Schedule, "TZ") {
		return errors.New("schedule: put the time zone in timeZone")
	}
	schedule, err := cron.ParseStandard(timing.Schedule)
	if err != nil {
		return fmt.Errorf("schedule: %q is no cron schedule: %w", timing.Schedule, err)
	}
	if schedule.Next(time.Now()).IsZero() {
		return fmt.Errorf("schedule: %q names a day that never comes", timing.Schedule)
	}
	if _, err := time.LoadLocation(timing.TimeZone); err != nil || timing.TimeZone == "Local" {
		return fmt.Errorf("timeZone: no zone %q; use a name such as Europe/Paris", timing.TimeZone)
	}
	return nil
}

// CheckVerification validates the schedule of a verification, which may be nil.
func CheckVerification(verify *v1.Verification) error {
	if verify == nil {
		return nil
	}
	if err := Check(v1.Timing{Schedule: verify.Schedule}); err != nil {
		return fmt.Errorf("verify.%w", err)
	}
	return nil
}

// FormatZoned returns a schedule with its time zone before it, as the cron library reads it.
func FormatZoned(timing v1.Timing) string {
	return "CRON_TZ=" + cmp.Or(timing.TimeZone, "UTC") + " " + timing.Schedule
}

// GetNext returns a schedule's first time after a timestamp, or the zero time if the schedule is invalid.
func GetNext(timing v1.Timing, after time.Time) time.Time {
	schedule, err := cron.ParseStandard(FormatZoned(timing))
	if err != nil {
		return time.Time{}
	}
	return schedule.Next(after)
}
