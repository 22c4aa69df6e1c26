"""The dataset types that kedro-datasets lacks."""

from airside.datasets.inputs import InputDataset as InputDataset
from airside.datasets.stored import FigureDataset as FigureDataset
from airside.datasets.stored import FileDataset as FileDataset
from airside.datasets.stored import FolderDataset as FolderDataset
from airside.datasets.stored import ModelDataset as ModelDataset
from airside.datasets.stored import PageDataset as PageDataset
from airside.datasets.stored import StoredDataset as StoredDataset
from airside.datasets.tables import GeoJSONDataset as GeoJSONDataset
from airside.datasets.tables import PartsDataset as PartsDataset
from airside.datasets.tables import TableDataset as TableDataset
