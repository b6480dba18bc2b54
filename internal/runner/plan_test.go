package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"errand/internal/artifact"
	"errand/internal/task"
)

func drawPlan(t *rapid.T) *Plan {
	var tasks []*task.Task
	for i := range rapid.IntRange(1, 8).Draw(t, "tasks") {
		tasks = append(tasks, &task.Task{
			ID: fmt.Sprint("t", i), EntryURL: "http://site.test/", K: rapid.IntRange(1, 4).Draw(t, "k"), MinPasses: 1,
			Locks: rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d", "e"}), 0, 2, rapid.ID).Draw(t, "locks"),
		})
	}
	plan, err := NewPlan(Request{Tasks: tasks, Agents: []string{"x", "y"}, Sites: []Site{{}}})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestShardsCoverThePlanOnceAndKeepLocksTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, count := drawPlan(t), rapid.IntRange(1, 5).Draw(t, "shards")
		var cells []*Cell
		shardOf := map[string]int{}
		for index := 1; index <= count; index++ {
			for _, cell := range plan.Part(artifact.Shard{Index: index, Count: count}).Cells {
				cells = append(cells, cell)
				for _, lock := range cell.Task.Locks {
					if other := shardOf[lock]; other != 0 && other != index {
						t.Fatalf("lock %s is in shards %d and %d", lock, other, index)
					}
					shardOf[lock] = index
				}
			}
		}
		slices.SortFunc(cells, func(a, b *Cell) int { return a.Position - b.Position })
		if !slices.Equal(cells, plan.Cells) {
			t.Fatalf("the shards hold %d cells of %d", len(cells), len(plan.Cells))
		}
	})
}

func TestPoolRunsEachJobOnceWithinItsSizeAndLocks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, size := drawPlan(t), rapid.IntRange(1, 6).Draw(t, "size")
		var mu sync.Mutex
		held, ran, broken := map[string]int{}, map[string]int{}, ""
		hold := func(job Job, change int) {
			mu.Lock()
			defer mu.Unlock()
			for _, name := range append([]string{""}, job.Task.Locks...) {
				if held[name] += change; held[name] > size || name != "" && held[name] > 1 {
					broken = fmt.Sprintf("%d jobs hold %q", held[name], name)
				}
			}
		}
		p := pool{size: size, needs: func(j Job) []string { return j.Task.Locks }, admit: func(Job) bool { return true }}
		p.run = func(_ context.Context, job Job) func() []Job {
			hold(job, +1)
			time.Sleep(20 * time.Microsecond)
			hold(job, -1)
			return func() []Job { ran[job.ID()]++; return nil }
		}
		var jobs []Job
		for _, cell := range plan.Cells {
			jobs = append(jobs, cell.Samples()...)
		}
		p.drain(context.Background(), rapid.Permutation(jobs).Draw(t, "order"))
		if broken != "" || len(ran) != plan.Runs() {
			t.Fatalf("%d of %d ran; %s", len(ran), plan.Runs(), broken)
		}
	})
}

func TestClockLeavesOutWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c clock
		began, expired := time.Now(), make(chan time.Time)
		// A failed attempt of 3 s is known only afterwards, beside the 20 s of pauses.
		defer c.start(10*time.Second, func() time.Duration { return 23 * time.Second }, func() { expired <- time.Now() })()
		time.Sleep(4 * time.Second)
		first, second := c.pause(), c.pause()
		time.Sleep(15 * time.Second)
		first()
		time.Sleep(5 * time.Second)
		second()
		if got := (<-expired).Sub(began); got != 33*time.Second {
			t.Errorf("it expired after %s", got)
		}
	})
}

func TestBreakerStopsOnlyWhatAFaultTouches(t *testing.T) {
	job := func(id, site, agent string) Ticket {
		return Job{Cell: &Cell{Task: &task.Task{ID: id, EntryURL: site}, Agent: agent, Column: agent}}.Ticket()
	}
	down := Outcome{Fault: FaultSite}
	var b Breaker
	for range patience - 1 {
		b.Note(job("a", "http://down.test/a", "x"), down)
	}
	b.Note(job("a", "http://down.test/a", "x"), Outcome{Measured: true})
	for range patience {
		if !b.Allows(job("a", "http://down.test/a", "x")) {
			t.Fatal("a measured run did not end the streak")
		}
		b.Note(job("a", "http://down.test/a", "x"), down)
	}
	if b.Allows(job("b", "http://down.test/b", "y")) || !b.Allows(job("c", "http://up.test/", "x")) || len(b.Reasons(nil)) != 1 {
		t.Errorf("got %+v", b)
	}
}
