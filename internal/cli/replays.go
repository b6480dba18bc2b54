package cli

import (
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"errand/internal/agent"
	"errand/internal/artifact"
	"errand/internal/replay"
	"errand/internal/runner"
)

// replayDir lies beside the project file, and is meant to be committed.
const replayDir = "errand-replays"

// replays holds the trajectories that fit the plan's tasks as they are now.
type replays struct {
	dir    string
	agents map[string]agent.Agent
	byCell map[artifact.CellKey]replay.Trajectory
	// unsaved are those taken from the folder's earlier matrix.
	unsaved []replay.Trajectory
}

func (s *study) loadReplays() (*replays, error) {
	r := &replays{dir: filepath.Join(s.project.Dir, replayDir), agents: s.agents, byCell: map[artifact.CellKey]replay.Trajectory{}}
	lacking := map[artifact.CellKey]string{}
	for _, cell := range s.plan.Cells {
		trajectory, err := replay.Load(r.dir, cell.Task.ID, cell.Column)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case err == nil && trajectory.Task == cell.Task.Digest:
			r.byCell[cell.Key()] = trajectory
		default:
			lacking[cell.Key()] = cell.Task.Digest
		}
	}
	if len(lacking) == 0 {
		return r, nil
	}

	// A matrix that ran without --replay has left passing runs that will do.
	earlier, err := artifact.Load(s.flags.out)
	if err != nil {
		return r, nil
	}
	day, _ := time.Parse(time.DateOnly, earlier.Manifest.Today) // taskproof's runs, which lack it, never fit.
	for _, run := range earlier.Runs {
		if digest, lacks := lacking[run.Key()]; !lacks || run.Fingerprint.Task != digest || run.Role != artifact.Sample {
			continue
		}
		if trajectory, ok := replay.Record(run, day); ok {
			r.byCell[run.Key()], r.unsaved = trajectory, append(r.unsaved, trajectory)
			delete(lacking, run.Key())
		}
	}
	return r, nil
}

func (r *replays) saveAdopted() error {
	for _, trajectory := range r.unsaved {
		if err := replay.Save(r.dir, trajectory); err != nil {
			return err
		}
	}
	return nil
}

func (r *replays) Agent(cell *runner.Cell) agent.Agent {
	if trajectory, ok := r.byCell[cell.Key()]; ok {
		return replay.New(trajectory, r.agents[cell.Agent].Info().Viewport)
	}
	return nil
}

func (r *replays) Keep(cell *runner.Cell, run *artifact.Run) error {
	if trajectory, ok := replay.Record(run, cell.Today); ok {
		return replay.Save(r.dir, trajectory)
	}
	return nil
}
