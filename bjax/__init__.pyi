from .datasets.loading import load_recordings as load_recordings
from .datasets.plant import simulate_plant as simulate_plant
from .datasets.simulator import simulate as simulate
from .datasets.simulator import simulated_recordings as simulated_recordings
from .diagnosis.inspection import inspect as inspect
from .diagnosis.inspection import inspect_all as inspect_all
from .diagnosis.model import Model as Model
from .diagnosis.model import load_model as load_model
from .diagnosis.survey import Results as Results
from .errors import InputError as InputError
from .estimators import LeakFreeKFold as LeakFreeKFold
from .estimators import RELMClassifier as RELMClassifier
from .estimators import ViewTransformer as ViewTransformer
from .estimators import WDBMClassifier as WDBMClassifier
from .machine.geometry import FaultOrders as FaultOrders
from .monitoring.history import History as History
from .monitoring.history import monitor as monitor
from .recordings.recording import Recording as Recording
from .recordings.tacho import Tacho as Tacho
from .training.evaluation import Evaluation as Evaluation
from .training.runs import evaluate as evaluate
from .training.runs import train as train

__version__: str
