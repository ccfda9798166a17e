package release

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"
)

func TestRecordsOfEarlierReleasesShowWhenTheirMigrationsRan(t *testing.T) {
	var history History
	for i, stored := range []string{
		`{"phase":"Succeeded","began":"2027-01-01T10:00:00Z","since":"2027-01-01T10:01:00Z","ran":{"migration":"a"}}`,
		`{"phase":"RolledBack","began":"2027-01-01T11:00:00Z","restorePoint":"2027-01-01T11:00:05Z","ran":{"migration":"b"},"resumed":"2027-01-01T11:02:00Z","failure":"verify"}`,
		`{"phase":"Succeeded","from":1,"restore":"id","began":"2027-01-01T12:00:00Z","since":"2027-01-01T12:01:00Z","ran":{"migration":"a"}}`,
	} {
		history = append(history, Revision{Number: int64(i + 1)})
		if err := json.Unmarshal([]byte(stored), &history[i].Record); err != nil {
			t.Fatal(err)
		}
	}
	for clock, expected := range map[string]string{
		"10:30:00": "a false", "11:00:05": "a false", "11:01:00": "b true",
		"11:30:00": "b false", "12:00:30": "b false", "12:30:00": "a false",
	} {
		timestamp, err := time.Parse(time.RFC3339, "2027-01-01T"+clock+"Z")
		log, retained := history.FindLog(timestamp)
		ran, running := log.GetRanAt(timestamp)
		actual := fmt.Sprint(ran[Migration], " ", running != nil)
		if actual != expected || !retained || err != nil {
			t.Errorf("at %s the last migration, and whether it was running: got %s, expected %s (%t, %v)",
				clock, actual, expected, retained, err)
		}
	}
}
