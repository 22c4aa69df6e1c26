"""The dataset types that kedro-datasets lacks."""

from airside.datasets.inputs import InputDataset
from airside.datasets.stored import FigureDataset, FileDataset, FolderDataset, ModelDataset, PageDataset
from airside.datasets.tables import PartsDataset, TableDataset

__all__ = [
    "FigureDataset",
    "FileDataset",
    "FolderDataset",
    "InputDataset",
    "ModelDataset",
    "PageDataset",
    "PartsDataset",
    "TableDataset",
]
