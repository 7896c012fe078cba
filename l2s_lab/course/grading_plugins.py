"""Fit nbgrader to the lessons. Every course's `nbgrader_config.py` imports this file."""

import logging
import os
import re
import sysconfig

from nbgrader.apps import api, autogradeapp, generatefeedbackapp
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from l2s_lab.course.building.build import YOUR_ANSWER
from l2s_lab.course.grading.autograde import Autograde, GenerateFeedback
from l2s_lab.course.grading.course import Course
from l2s_lab.course.grading.export import PointsPerExercise
from l2s_lab.exercises.exercise import YOUR_CODE


def configure(c: Config) -> None:
    """Put our steps among nbgrader's own."""
    # nbgrader runs `alembic` by name, which fails if its environment has not been activated.
    if (scripts := sysconfig.get_path("scripts")) not in os.get_exec_path():
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), scripts])
    c.ClearSolutions.code_stub = {"python": f"{YOUR_CODE}\nraise NotImplementedError"}
    c.ClearSolutions.text_stub = YOUR_ANSWER
    c.GenerateAssignment.pre_convert_hook = lambda assignment, **_: _name_public(c, assignment)
    c.ExportApp.plugin_class = PointsPerExercise
    # No setting chooses these two classes, for nbgrader's commands or for its Formgrader.
    autogradeapp.Autograde = api.Autograde = Autograde
    generatefeedbackapp.GenerateFeedback = api.GenerateFeedback = GenerateFeedback


def _name_public(c: Config, assignment: str) -> None:
    """Name each module that goes out whole, as the first releases' did by default."""
    source = Course(CourseDirectory(config=c), c).path("source", assignment)
    said = "Students get %s whole, solutions included. `l2s-lab assign --correct` hides them."
    for file in sorted(source.glob("*.py")):
        if re.search(rb"^\s*@.*\.solution\b", file.read_bytes(), re.MULTILINE):
            logging.getLogger(__name__).warning(said, file)
