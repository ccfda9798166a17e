// Package commitwriter is a client that writes to PostgreSQL without pause, and records each commit that
// was acknowledged.
package commitwriter

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	interval = 20 * time.Millisecond
	timeout  = time.Second
)

// Writer is one run of the client.
type Writer struct {
	config *pgx.ConnConfig
	stop   func()
	server atomic.Value

	mutex sync.Mutex
	ids   []int64
	times []time.Time
}

// Start creates the table, and writes until Stop is called.
func Start(ctx context.Context, config *pgx.ConnConfig) (*Writer, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if _, err := conn.Exec(ctx, "CREATE TABLE IF NOT EXISTS commits (id bigint PRIMARY KEY)"); err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	w := &Writer{config: config, stop: func() { cancel(); running.Wait() }}
	running.Go(func() {
		for tick := time.Tick(interval); ctx.Err() == nil; <-tick {
			conn = w.insertRow(ctx, conn)
		}
		if conn != nil {
			_ = conn.Close(ctx)
		}
	})
	return w, nil
}

// insertRow makes one attempt, and returns the connection, or nil if it failed.
func (w *Writer) insertRow(ctx context.Context, conn *pgx.Conn) *pgx.Conn {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var err error
	if conn == nil {
		if conn, err = pgx.ConnectConfig(ctx, w.config); err != nil {
			return nil
		}
	}
	id := time.Now().UnixNano()
	var server string
	if err := conn.QueryRow(ctx, "INSERT INTO commits VALUES ($1) RETURNING host(inet_server_addr())", id).Scan(&server); err != nil {
		_ = conn.Close(ctx)
		return nil
	}
	w.server.Store(server)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.ids, w.times = append(w.ids, id), append(w.times, time.Now())
	return conn
}

// Acknowledge records another client's commit, which ends no pause.
func (w *Writer) Acknowledge(id int64) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.ids = append(w.ids, id)
}

// ServerAddress returns the address of the instance that acknowledged the last commit.
func (w *Writer) ServerAddress() string {
	address, _ := w.server.Load().(string)
	return address
}

// Stop ends the writing.
func (w *Writer) Stop() { w.stop() }

// GetStatsSince returns how many commits were acknowledged after a time, and the longest pause that ended with one.
func (w *Writer) GetStatsSince(start time.Time) (commitCount int, longestPause time.Duration) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for i, at := range w.times {
		if i > 0 && at.After(start) {
			commitCount, longestPause = commitCount+1, max(longestPause, at.Sub(w.times[i-1]))
		}
	}
	return commitCount, longestPause
}

// CountLostCommits returns how many acknowledged commits the database lacks.
func (w *Writer) CountLostCommits(ctx context.Context) (int, error) {
	w.mutex.Lock()
	ids := slices.Clone(w.ids)
	w.mutex.Unlock()
	if len(ids) == 0 {
		return 0, fmt.Errorf("no commit to %s was acknowledged", w.config.Host)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, w.config)
	if err != nil {
		return 0, err
	}
	defer func() { _ = conn.Close(ctx) }()
	var lostCount int
	err = conn.QueryRow(ctx, "SELECT count(*) FROM (SELECT unnest($1::bigint[]) EXCEPT SELECT id FROM commits) AS lost", ids).Scan(&lostCount)
	return lostCount, err
}
