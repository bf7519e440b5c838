from anchorqa.answering.answerer import Answerer
from anchorqa.commands.answer import answer
from anchorqa.commands.running import compare, run
from anchorqa.runtime.errors import UserError

__all__ = ["Answerer", "UserError", "answer", "compare", "run"]
