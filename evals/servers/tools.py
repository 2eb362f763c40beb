"""What a client has besides the roles' tools. A class's docstring is what the model reads."""

from pydantic import Field

from agent.arguments import Arguments


class ListTasks(Arguments):
    """List the tasks on which a trial can be started."""

    tool_name = "list_tasks"


class StartTrial(Arguments):
    """Start a trial, and get its brief. If a trial of that task is open already, this gives its brief again."""

    tool_name = "start_trial"
    task: str = Field(max_length=200, description="A name from list_tasks")


class Evaluate(Arguments):
    """Run the saved program.py in a clean room, as the verifier will. You get its output, and whether its predictions
    are well formed, never a score. A trial allows only a few of these."""

    tool_name = "evaluate"


class Submit(Arguments):
    """Hand in the saved program.py to be judged. This ends the trial, and cannot be taken back."""

    tool_name = "submit"
    done: bool = Field(True, description="False if you could not get a program that you believe follows the statement")
