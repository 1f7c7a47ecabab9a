"""Machine learning that several analyses share: folds, boosted trees and their tuning."""
