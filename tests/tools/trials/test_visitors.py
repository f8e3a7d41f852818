from foldback_core.errors import ErrorCode
from foldback_core.settings import Task
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.trials.trial import fold_in


def test_a_visitor_stops_a_fold_untouched_and_it_is_resumed_once_they_have_left():
    world, task = World(Scene(garment="towel", seed=540000, depth="sharp")), Task()

    def reach_in(event):
        if event.kind == "stage_done":
            world.send_visitor()

    stopped = fold_in(world, task, observers=[reach_in], paper_metrics=False)
    assert stopped.outcome.code == ErrorCode.WORKSPACE_ENTERED
    assert (stopped.score.contacts, stopped.outcome.stages_completed) == (0, 1)
    world.visitor = None
    resumed = fold_in(world, task, resume=stopped.outcome.checkpoint, paper_metrics=False)
    assert resumed.outcome.ran_to_its_end, resumed.outcome.message
