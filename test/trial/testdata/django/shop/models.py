from django.db import models


class Customer(models.Model):
    name = models.CharField(max_length=80, unique=True)
    email = models.EmailField(blank=True)
    phone = models.CharField(max_length=30, blank=True)
    terms = models.CharField(max_length=10, choices=[("pre", "Prepaid"), ("n30", "Net 30"), ("n60", "Net 60")], default="pre")

    class Meta:
        ordering = ["name"]

    def __str__(self):
        return self.name


class Product(models.Model):
    name = models.CharField(max_length=80)

    def __str__(self):
        return self.name


class Order(models.Model):
    reference = models.CharField(max_length=20)
    customer = models.ForeignKey(Customer, models.PROTECT)
    due = models.DateField()
    attachment = models.FileField(blank=True)

    def __str__(self):
        return self.reference


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    product = models.ForeignKey(Product, models.PROTECT)
    quantity = models.PositiveIntegerField()


class Supplier(models.Model):
    account = models.CharField(max_length=10, unique=True)
    name = models.CharField(max_length=80)
    passed_on = models.BooleanField(default=False)

    def __str__(self):
        return self.account
